"""Folders of images, stores of their drawings, and the torch data set that serves both."""

from typing import TYPE_CHECKING, Any

from .builder import build
from .exporter import export
from .importer import import_svgs
from .store import Store, StoreError

if TYPE_CHECKING:
    from .dataset import HAID

__all__ = ["HAID", "Store", "StoreError", "build", "export", "import_svgs"]


def __getattr__(name: str) -> Any:
    """Only `HAID` needs torch."""
    if name != "HAID":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .dataset import HAID

    return HAID
