"""Quantities in the units that suit them, for messages and pages."""


def duration(seconds: float) -> str:
    """Say a time in seconds, minutes or hours."""
    if seconds >= 5400:
        return f"{seconds / 3600:,.1f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds >= 90 else f"{seconds:.2g} seconds"
