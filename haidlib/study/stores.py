"""The stores that notebooks draw on, made when they are missing."""

import hashlib
import json
from collections.abc import Iterable
from os import PathLike
from typing import Any

from ..datasets import Store, build
from ..datasets.builder import store_settings
from ..datasets.sources import image_folder
from ..home import home


def drawn(data: str | PathLike[str], levels: Iterable[int], **settings: Any) -> Store:
    """A data set's store under $HAID_HOME, up to date with its images. The settings are those of `build`."""
    source, stored = image_folder(data), store_settings(levels, **settings)
    key = hashlib.sha256(json.dumps([str(source), stored]).encode()).hexdigest()[:10]
    return build(source, home() / "stores" / f"{source.name}-{stored['effort']}-{key}", stored["levels"], **settings)
