"""Quantities in the units that suit them, for messages and pages."""


def duration(seconds: float) -> str:
    """Say a time in seconds, minutes or hours."""
    if seconds >= 5400:
        return f"{seconds / 3600:,.1f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds >= 90 else f"{seconds:.{0 if seconds >= 10 else 1}f} seconds"


def size(count: float) -> str:
    """Say a number of bytes in kB, MB or GB."""
    if count >= 1e9:
        return f"{count / 1e9:,.1f} GB"
    return f"{count / 1e6:.1f} MB" if count >= 1e6 else f"{count / 1e3:.0f} kB"
