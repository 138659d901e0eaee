"""How the kernels are compiled and cached."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable)

# Kernels allocate nothing, so reference counting is off. So is fast-math: it would let
# the processor's instruction set change a drawing.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES + os.environ.get("NUMBA_BOUNDSCHECK", "").encode()).hexdigest()[:12]
_njit: Any = numba.njit
int64: Any = numba.int64  # on a constant, it keeps Numba from compiling the callee anew for that value


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return _njit(function, no_cpython_wrapper=True, **_OPTIONS)


def inlined(function: Function) -> Function:
    """Compile a kernel into its callers, so that its lanes stay in registers."""
    return _njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)


def entry(function: Function) -> Function:
    """Compile a kernel that Python calls. It releases the GIL and is cached on disk."""
    # Numba watches only the function's own file, but names the cache after the function.
    function.__qualname__ += f"_{_DIGEST}"
    dispatcher = _njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # there is no folder that Numba may write to
        dispatcher._cache = _Cache(function)  # as `cache=True` does
    return dispatcher


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba first imports its whole compiler, which doubles our start-up. These kernels need none of it."""
        compiled = self._load_overload(signature, context)
        if compiled is None:
            _explain_the_wait()
        return compiled


@cache
def _explain_the_wait() -> None:
    print("haidlib is compiling its kernels. That happens once, and takes a while.", file=sys.stderr)
