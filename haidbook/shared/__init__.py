"""What all chapters share: claims, rules, figures, tables and the flow of a page."""
