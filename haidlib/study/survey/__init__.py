"""Surveys: a static page for participants, and reading their answers."""
