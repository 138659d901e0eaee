"""How the kernels are compiled and cached."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable)

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES + os.environ.get("NUMBA_BOUNDSCHECK", "").encode()).hexdigest()[:12]
_njit: Any = numba.njit
int64: Any = numba.int64


def _supported(**options: bool) -> dict[str, bool]:
    """Keep those of Numba's undocumented options that this version has. They only save time."""
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return {}
    return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}


# Kernels allocate nothing, so reference counting is off. So is fast-math: it would let
# the processor's instruction set change a drawing.
_OPTIONS = {"error_model": "numpy", **_supported(_nrt=False, no_cfunc_wrapper=True)}
_INNER_OPTIONS = _OPTIONS | _supported(no_cpython_wrapper=True)

with suppress(ImportError, AttributeError):
    from .pipelines import EntryCompiler, InnerCompiler

    if "no_cpython_wrapper" in _INNER_OPTIONS:
        _OPTIONS["pipeline_class"], _INNER_OPTIONS["pipeline_class"] = EntryCompiler, InnerCompiler


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return _for_any_constant(_njit(function, **_INNER_OPTIONS))


def inlined(function: Function) -> Function:
    """Compile a kernel into its callers, so that its lanes stay in registers."""
    return _for_any_constant(_njit(function, forceinline=True, **_INNER_OPTIONS))


def _for_any_constant(dispatcher: Any) -> Any:
    """Keep Numba from compiling a kernel anew for each constant that it is given."""
    with suppress(AttributeError):  # these names are private, and another version may lack them
        usual, unliteral = dispatcher.get_call_template, numba.types.unliteral
        dispatcher.get_call_template = lambda args, keywords: usual(tuple(map(unliteral, args)), keywords)
    return dispatcher


def entry(function: Function) -> Function:
    """Compile a kernel that Python calls. It releases the GIL and is cached on disk."""
    # Numba watches only the function's own file, but names the cache after the function.
    function.__qualname__ += f"_{_DIGEST}"
    try:
        dispatcher = _njit(function, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:  # there is no folder that Numba may write to
        return _njit(function, nogil=True, **_OPTIONS)
    with suppress(AttributeError):  # these names are private, and another version may lack them
        disk = dispatcher._cache
        disk.load_overload = partial(_load_quickly, disk._load_overload, disk.load_overload)
    return dispatcher


def _load_quickly(quick: Callable, usual: Callable, *args: Any, **kwargs: Any) -> Any:
    """Load a cached kernel. Numba's usual way first imports its whole compiler, which doubles our start-up."""
    try:
        compiled = quick(*args, **kwargs)
    except Exception:  # another version may call it differently
        compiled = usual(*args, **kwargs)
    if compiled is None:
        _explain_the_wait()
    return compiled


@cache
def _explain_the_wait() -> None:
    print("haidlib is compiling its kernels. That happens once, and takes a while.", file=sys.stderr)
