"""Finding the images below a folder."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

_HIDDEN = ".", "__MACOSX"
_SUFFIX = re.compile(r"\.(jpe?g|jpe|jfif|png|webp|gif|bmp|tiff?|avif|jp2|p[bgp]m|hei[cf])$", re.IGNORECASE)


def image_paths(
    folder: Path,
    on_error: Callable[[OSError], object] | None = None,
    suffix: re.Pattern = _SUFFIX,
    parents: tuple[Path, ...] = (),
) -> Iterator[str]:
    """Relative paths of the images below a folder, sorted, without hidden files.

    A folder that cannot be listed raises its error, or else is passed to `on_error` and skipped.
    """
    if (real := folder.resolve()) in parents:  # a link back up
        return
    try:
        with os.scandir(folder) as entries:
            names = sorted((entry.name, entry.is_dir()) for entry in entries if not entry.name.startswith(_HIDDEN))
    except OSError as error:
        if on_error is None:
            raise
        on_error(error)
        return
    for name, is_folder in names:
        if is_folder:
            yield from (f"{name}/{path}" for path in image_paths(folder / name, on_error, suffix, (*parents, real)))
        elif suffix.search(name):
            yield name
