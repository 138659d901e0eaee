"""Where data, stores and trials are kept."""

import os
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs
from filelock import BaseFileLock, FileLock, Timeout

_TOKEN = secrets.token_hex(8)  # machines that share a home may have the same process numbers


def home() -> Path:
    """$HAID_HOME, or else a folder in the user's cache."""
    return Path(os.environ.get("HAID_HOME") or platformdirs.user_cache_dir("haid")).expanduser().absolute()


def lock(name: str) -> BaseFileLock:
    """A lock on something there. Of two notebooks that need it made, one waits for the other."""
    return FileLock(home() / "locks" / name)


def trial_folder(trial: str) -> Path:
    """Return the folder of a trial, by its identifier."""
    return mark_in_use(home() / "trials" / trial)


def mark_in_use(path: Path) -> Path:
    """Keep `haid clean` from a file or folder in $HAID_HOME for as long as this process lives. Return the path."""
    with suppress(OSError):  # a home that cannot be written cannot be cleaned either
        real = path.resolve()
        for kind in "data", "downloads", "stores", "trials":
            if real.is_relative_to(folder := (home() / kind).resolve()):  # it may be linked to another disk
                _mark(home(), kind / real.relative_to(folder), os.getpid())
    return path


@cache
def _mark(root: Path, relative: Path, process: int) -> None:
    with Path(_own_lock(root, process).lock_file).with_suffix(".paths").open("ab") as file:
        file.write(os.fsencode(relative) + b"\0")


@cache
def _own_lock(root: Path, process: int) -> BaseFileLock:
    """Take a lock that is released only when the process ends."""
    own = FileLock(root / "locks" / f"using-{_TOKEN}-{process}.lock", thread_local=False)
    own.acquire()
    return own


def is_locked(lock_file: Path) -> bool:
    """Tell whether a process holds the lock on a file."""
    with suppress(Timeout):
        if lock_file.exists():
            FileLock(lock_file).acquire(timeout=0).lock.release()
        return False
    return True


def paths_in_use() -> set[Path]:
    """Return the paths that other living processes have marked, and forget those of ended ones."""
    paths: set[Path] = set()
    for marks in (home() / "locks").glob("using-*.paths"):
        if marks.stem == f"using-{_TOKEN}-{os.getpid()}":
            continue
        if is_locked(marks.with_suffix(".lock")):
            paths.update(home() / os.fsdecode(name) for name in marks.read_bytes().split(b"\0") if name)
        else:
            marks.unlink()
            marks.with_suffix(".lock").unlink(missing_ok=True)
    return paths
