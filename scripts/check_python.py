"""Stop at once on a Python that the `study` extra of pyproject.toml does not take."""

import sys

if not (3, 11) <= sys.version_info[:2] <= (3, 13):
    sys.exit(
        f"The study needs Python 3.11, 3.12 or 3.13, and {sys.executable} is {sys.version.split()[0]}.\n"
        "Remove any .venv, and name another, as in: make book PYTHON=python3.13"
    )
