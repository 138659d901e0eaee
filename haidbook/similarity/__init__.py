"""Spaces that predict people's judgements of similarity."""
