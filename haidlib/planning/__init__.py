"""Timing the notebooks' plans on this machine, for `haid run --dry-run` and `haid check-gpu`."""
