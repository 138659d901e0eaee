"""`python -m haidlib` is the `haid` command."""

from .cli import console

console()
