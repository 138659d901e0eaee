"""The identity of a computation: a digest of its values, and of all code that it can reach."""
