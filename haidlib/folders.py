"""Finding the images below a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_SUFFIX = re.compile(r"\.(jpe?g|jpe|jfif|png|webp|gif|bmp|tiff?|avif|jp2|p[bgp]m|hei[cf])$", re.IGNORECASE)


def image_paths(folder: Path, parents: tuple[Path, ...] = ()) -> Iterator[str]:
    """Relative paths of the images below a folder, sorted, without hidden files."""
    if (real := folder.resolve()) in parents:  # a link back up
        return
    with os.scandir(folder) as entries:
        names = sorted(
            (entry.name, entry.is_dir()) for entry in entries if not entry.name.startswith((".", "__MACOSX"))
        )
    for name, is_folder in names:
        if is_folder:
            yield from (f"{name}/{path}" for path in image_paths(folder / name, (*parents, real)))
        elif _SUFFIX.search(name):
            yield name
