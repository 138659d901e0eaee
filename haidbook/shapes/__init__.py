"""A transformer that reads a drawing's shapes."""
