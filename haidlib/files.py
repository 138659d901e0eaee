"""Writing a file whole or not at all."""

import errno
import os
import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NoReturn

PARTIAL = ".partial"
_unfinished: set[Path] = set()
_lock = threading.Lock()


def check_writable(path: Path) -> None:
    """Raise the error that opening `path` for writing would, without touching it."""
    path = Path(os.path.realpath(path))
    if path.is_dir():
        code = errno.EISDIR
    elif not path.parent.is_dir():
        code = errno.ENOENT
    elif not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        code = errno.EACCES
    elif path.exists() and not path.is_file():  # a device or a pipe, which must not be replaced
        code = errno.EINVAL
    else:
        return
    raise OSError(code, f"cannot be written ({os.strerror(code)})", str(path))


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A new file, which takes the place of `path` once the block has succeeded."""
    check_writable(path)
    path = Path(os.path.realpath(path))
    partial = path.with_name(f".{secrets.token_hex(6)}{PARTIAL}")
    try:
        with _lock:
            _unfinished.add(partial)
            file = partial.open("xb")
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)
        _unfinished.discard(partial)


def abandon_and_exit(status: int) -> NoReturn:
    """End the process now, without waiting for its threads or leaving their unfinished files."""
    with _lock:
        for partial in list(_unfinished):
            partial.unlink(missing_ok=True)
        os._exit(status)
