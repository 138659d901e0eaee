"""`python -m haidlib` is the `haid` command."""

from .cli import main

raise SystemExit(main())
