"""Folders of images, stores of their drawings, and the torch data set that serves both."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .builder import build
    from .dataset import HAID
    from .exporter import export
    from .format import StoreError
    from .importer import import_svgs
    from .report import StoreWarning
    from .store import Store

_MODULES = {
    "HAID": "dataset",
    "Store": "store",
    "StoreError": "format",
    "StoreWarning": "report",
    "build": "builder",
    "export": "exporter",
    "import_svgs": "importer",
}
__all__ = ["HAID", "Store", "StoreError", "StoreWarning", "build", "export", "import_svgs"]


def __getattr__(name: str) -> Any:
    """Import a name on first use, so that only `HAID` needs torch, and `haid --help` can read the registry at once."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
