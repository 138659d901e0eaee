"""How the kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numba

Function = TypeVar("Function", bound=Callable)

# Kernels allocate nothing, so reference counting is off. So is fast-math: it would let
# the processor's instruction set change a drawing.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES + repr(numba.config.BOUNDSCHECK).encode()).hexdigest()[:12]


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return numba.njit(function, no_cpython_wrapper=True, **_OPTIONS)


def inlined(function: Function) -> Function:
    """Compile a kernel into its callers, so that its lanes stay in registers."""
    return numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)


def entry(function: Function) -> Function:
    """Compile a kernel that Python calls. It releases the GIL and is cached on disk."""
    # Numba watches only the function's own file, but names the cache after the function.
    function.__qualname__ += f"_{_DIGEST}"
    return numba.njit(function, cache=True, nogil=True, **_OPTIONS)
