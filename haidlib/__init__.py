"""Pictures made of simple shapes, and what vision models learn from them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .primitive.drawing import Drawing
    from .primitive.fit import fit
    from .primitive.images import read_image

__all__ = ["Drawing", "fit", "read_image"]
__version__ = "0.5.0"

_MODULES = {"Drawing": "drawing", "fit": "fit", "read_image": "images"}


def __getattr__(name: str) -> Any:
    """Load Numba on first use, so that `haid --help` answers at once."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".primitive.{_MODULES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
