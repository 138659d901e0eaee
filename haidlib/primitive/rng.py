"""Random numbers for 16 lanes at a time, read from fixed tables at random offsets."""

import numpy as np

from .jit import inlined, int64
from .lanes import WIDTH, Lanes, Record, absolute, load, where

RNG = np.dtype([("indices", "u4", WIDTH), ("state", "u8")])

_DRAWS = 2048
_source = np.random.RandomState(0)  # NumPy never changes this generator's numbers
_UNIFORM = _source.random_sample(_DRAWS + WIDTH).astype(np.float32)
_NORMAL = _source.standard_normal(_DRAWS + WIDTH).astype(np.float32)


@inlined
def _next(rng: Record) -> int:
    """Advance a linear congruential generator, and return an offset into the tables."""
    rng.state = rng.state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int64(rng.state >> np.uint64(40)) & (_DRAWS - 1)


@inlined
def uniform(rng: Record) -> Lanes:
    """Draw from [0, 1)."""
    return load(_UNIFORM, _next(rng))


@inlined
def normal(rng: Record) -> Lanes:
    """Draw from the standard normal distribution."""
    return load(_NORMAL, _next(rng))


@inlined
def log_normal(rng: Record, spread: float) -> Lanes:
    """Draw an approximation of exp(spread * normal)."""
    z = normal(rng) * spread
    grown = 1 + absolute(z) + z * z * 0.5
    return where(z > 0, grown, 1 / grown)
