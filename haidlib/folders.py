"""Finding the images below a folder."""

import errno
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

OnError = Callable[[OSError], object]

_SYSTEM = re.compile(  # hidden entries, and those that a NAS or an operating system makes for itself
    r"\..*|__MACOSX|__pycache__|[#@$](recycle(\.bin)?|snapshots?)|~snapshot|(?-i:RECYCLER)|lost\+found|found\.\d{3}"
    r"|@(eaDir|tmp|sharebin|sharesnap|Syno\w+|Recently-Snapshot|Transcode|_+thumb)"
    r"|System Volume Information|Network Trash Folder|Temporary Items|TheVolumeSettingsFolder|Thumbs\.db|desktop\.ini",
    re.IGNORECASE | re.DOTALL,
)
_IMAGE = re.compile(
    r"\.(jpe?g|jpe|jf?if|jfi|mpo|a?png|webp|gif|bmp|dib|tiff?|avifs?|jp[2cfx]|j2[ck]|p[bfgnp]m|hei[cf]|hif)$",
    re.IGNORECASE,
)
_OTHER = re.compile(  # annotations, and what only looks like an image: backups, thumbnails and a camera's raw files
    r"(\.(txt|xml|json|csv|svg|np[yz]|mat|bak|orig|tmp|part|crdownload|thm|dng|nef|nrw|cr2|arw|sr2|pef|srw|3fr)|~)$",
    re.IGNORECASE,
)
_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4}|II[*+]\0|MM\0[*+]|P[1-6f]\s+[\d#]"
    rb"|\xff\x4f\xff\x51|.{4}(jP  |ftyp(avi[fs]|he[iv][cx]|m[is]f1))",
    re.DOTALL,
)


def image_paths(folder: Path, on_error: OnError | None = None, suffix: re.Pattern | None = None) -> Iterator[str]:
    """Yield the `file_paths` that are images, or else those whose names match `suffix`."""
    paths = file_paths(folder, on_error)
    return (path for path in paths if (suffix.search(path) if suffix else is_image(folder, path)))


def is_image(folder: Path, path: str) -> bool:
    """Tell an image by its extension or, where that says nothing, by its first bytes."""
    if _IMAGE.search(path):
        return True
    if _OTHER.search(path):
        return False
    try:
        with open(folder / path, "rb", buffering=0) as file:
            return bool(_SIGNATURE.match(file.read(16)))
    except OSError:
        return False


def file_paths(folder: Path, on_error: OnError | None = None, parents: tuple[Path, ...] = ()) -> Iterator[str]:
    """Yield the sorted relative paths of the files below a folder, without hidden files and system folders.

    `on_error` is told of each folder that cannot be listed, each broken link, and each pipe or device that is named
    like an image. Without it, such a folder raises its error, and the others are passed over.
    """
    if (real := folder.resolve()) in parents:  # a link back up
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted((entry for entry in listing if not _SYSTEM.fullmatch(entry.name)), key=lambda e: e.name)
    except OSError as error:
        if on_error is None:
            raise
        on_error(error)
        return
    for entry in entries:
        try:
            is_folder = _is_folder(entry)
        except OSError as error:
            if on_error and not _OTHER.search(entry.name):
                on_error(error)
            continue
        if is_folder:
            yield from (f"{entry.name}/{path}" for path in file_paths(folder / entry.name, on_error, (*parents, real)))
        elif entry.is_file():
            yield entry.name


def _is_folder(entry: os.DirEntry) -> bool:
    """Tell a folder from a file, and raise an error for an entry that should be one of them but is not."""
    if entry.is_symlink():
        try:
            entry.stat()
        except OSError as error:
            raise OSError(error.errno, f"it is a broken link ({error.strerror})", entry.path) from None
    if not entry.is_file() and not entry.is_dir() and _IMAGE.search(entry.name):
        raise OSError(errno.EINVAL, "it is a pipe or a device, not a file", entry.path)
    return entry.is_dir()
