"""Recognising sketches from few points."""
