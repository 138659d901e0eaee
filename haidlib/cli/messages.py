"""Errors as one line."""


def describe(error: Exception) -> str:
    """What went wrong, and with which file."""
    if isinstance(error, ModuleNotFoundError):
        return f"{error.name} is missing; install haidlib with its `study` extra"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
