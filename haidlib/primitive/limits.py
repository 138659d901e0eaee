"""The largest jobs that the generator takes."""

from numbers import Integral

MAX_PIXELS = 300_000_000  # in a source image
MAX_WORKING_SIZE = 2048  # the scorer's indices are exact in float32 up to here
MAX_SHAPES = 100_000
MAX_OUTPUT_SIZE = 16_384
MAX_OUTPUT_PIXELS = 2 * MAX_OUTPUT_SIZE**2  # of a drawing at its own size
MAX_SVG_BYTES = 50_000_000


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """Return the value if it is a whole number in the range, and raise ValueError if not."""
    if isinstance(value, bool) or not isinstance(value, (int, Integral)) or not least <= int(value) <= most:
        raise ValueError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}")
    return int(value)
