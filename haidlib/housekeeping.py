"""What $HAID_HOME holds, in words, and freeing the space of what can be made again."""

import json
import os
import re
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .datasets import Store, StoreError
from .datasets.authors import mode_number
from .datasets.format import SHARDS, Manifest, salvage
from .datasets.registry import DATA_SETS, lookup
from .datasets.sources import location, pointer_file
from .datasets.split_record import has_record, read_record, write_record
from .home import home, is_locked, paths_in_use
from .primitive.fit import fit
from .units import duration

_DOWNLOADS = {address.rpartition("/")[2] for entry in DATA_SETS.values() for address in entry.downloads}
_DOWNLOADS |= {"cifar-10-python.tar.gz", "cifar-10-batches-py"}  # torchvision names these
_TRIAL_NAMES = ("of", "experiment"), ("with", "model"), ("with", "encoder"), ("in the notebook", "notebook")
_OWN = "your own"


class Entry(NamedTuple):
    """Files that belong together. One that has a `cost` can be made again, and one with a `reason` must stay."""

    kind: str  # its folder in $HAID_HOME
    title: str
    paths: list[Path]
    cost: Callable[[], str] | None = None
    reason: str = ""

    @property
    def bytes(self) -> int:
        """The size of its files. Links are not followed."""
        files = list(self.paths)
        for path in self.paths:
            if not path.is_symlink():
                files += (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
        return sum(path.lstat().st_size for path in files if path.is_symlink() or path.is_file())


def inventory(check_originals: bool = True) -> list[Entry]:
    """List all that $HAID_HOME holds. Only what HAID itself has put there, and can make again, gets a cost."""
    used = paths_in_use()
    above_used = {parent for path in used for parent in path.parents}
    linked = [location(name).resolve() for name in DATA_SETS if pointer_file(name).exists()]
    linked += [path.resolve() for path in _inside("data") if path.is_symlink()]

    def is_busy(path: Path) -> bool:
        is_marked = path in used or path.parent in used or path in above_used
        return is_marked or is_locked(path / ".lock") or is_locked(home() / "locks" / path.name)

    def is_linked(path: Path) -> bool:
        real = path.resolve()
        return path.is_symlink() or any(copy.is_relative_to(real) or real.is_relative_to(copy) for copy in linked)

    entries = [_data(path) for path in _inside("data")]
    entries += [_store(path, check_originals) for path in _inside("stores")]
    entries += [*_trials(is_busy), *_results()]
    entries += [_file(path) for kind in ("downloads", "failed", "surveys", "prints") for path in _inside(kind)]
    for index, entry in enumerate(entries):
        if entry.cost and any(map(is_linked, entry.paths)):
            entries[index] = entry._replace(cost=None, reason="linked")
        elif entry.cost and any(map(is_busy, entry.paths)):
            entries[index] = entry._replace(cost=None, reason="in use")
    return [entry for entry in entries if entry.title]


def _inside(kind: str) -> list[Path]:
    return sorted(path for path in (home() / kind).glob("*") if not path.name.startswith("."))


def _file(path: Path) -> Entry:
    kind = path.parent.name
    if kind == "downloads" and path.name in _DOWNLOADS:
        return Entry(kind, path.name, [path], lambda: "a download")
    if kind == "failed" and path.suffix == ".ipynb":
        return Entry(kind, f"the failed run of {path.stem}", [path], lambda: "nothing")
    return Entry(kind, path.name, [path], reason=_OWN)


def _data(path: Path) -> Entry:
    name = path.stem if path.suffix in (".json", ".path") else path.name
    entry = lookup(name)
    if path.suffix == ".json":  # the list of a linked data set's images
        return Entry("data", "", [path])
    if path.suffix == ".path" or path.is_symlink() or any(link.is_symlink() for link in path.glob("VOCdevkit/*")):
        return Entry("data", f"{entry.title}, in {location(name).resolve()}", [path], reason="linked")
    if name not in DATA_SETS or entry.by_hand:
        return Entry("data", entry.title, [path], reason=_OWN)
    return Entry("data", entry.title, [path], lambda: "seconds" if entry.demo else f"`haid data {name}`")


def _store(folder: Path, check_originals: bool) -> Entry:
    try:
        manifest = Manifest.read(folder)
    except StoreError:
        return Entry("stores", f"{folder.name}, which is no readable store", [folder], reason=_OWN)
    settings, source = manifest.settings, Path(manifest.source)
    title = f"{lookup(folder.name.partition('-' + settings['effort'])[0]).title}, {settings['effort']} effort,"
    title += f" mode {mode_number(settings['mode'])}, levels {', '.join(map(str, settings['levels']))}"
    if not any(folder.glob(SHARDS)):  # only its splits are left
        return Entry("stores", "", [folder])
    originals = (source / path for shard in manifest.shards for path, _, _ in salvage(folder / shard))
    has_lost_images = manifest.set_aside or (check_originals and not all(map(os.path.isfile, originals)))
    if "generator" not in settings or has_lost_images or source.is_relative_to(folder):
        return Entry("stores", title, [folder], reason="it cannot be drawn again from its images")
    try:
        store = Store(folder)
    except StoreError:
        return Entry("stores", f"{title}, unfinished", [folder], lambda: "drawing it again")
    return Entry("stores", f"{title}, {len(store):,} images", [folder], lambda: _drawing_time(store))


def _drawing_time(store: Store) -> str:
    settings = {name: store.manifest.settings[name] for name in ("mode", "effort", "opacity", "resolution")}
    rows = range(0, len(store), len(store) // 3 + 1)
    try:
        fit(store.original(0), 1)  # load the kernels
        start = time.process_time()
        for row in rows:
            fit(store.original(row), store.levels, **settings)
    except StoreError:
        return "drawing it again, from images that have changed"
    return f"about {duration((time.process_time() - start) / len(rows) * len(store))} of drawing on one core"


def _trials(is_busy: Callable[[Path], bool]) -> Iterator[Entry]:
    """Group the trials by the notebook and the model that they belong to, and by whether they are finished or busy."""
    groups = defaultdict(list)
    for folder in _inside("trials"):
        if not re.fullmatch("[0-9a-f]{20}", folder.name):
            yield _file(folder)
            continue
        row: dict = {}
        for name in "about.json", "row.json":
            with suppress(OSError, ValueError):
                row |= json.loads((folder / name).read_bytes())
        of = " ".join(f"{word} {row[name]}" for word, name in _TRIAL_NAMES if row.get(name))
        groups[of, "seconds" in row, is_busy(folder)].append((folder, row.get("seconds", 0)))
    for (of, is_finished, _), members in groups.items():
        folders, seconds = zip(*members, strict=True)
        cost = f"{duration(sum(seconds))} of work" if is_finished else "their finished epochs"
        title = f"{len(folders):,} {'' if is_finished else 'unfinished '}trial{'s' * (len(folders) > 1)} {of}"
        yield Entry("trials", title.strip(), list(folders), cost.__str__)


def _results() -> Iterator[Entry]:
    for about in sorted((home() / "results").rglob("*.json")):
        run = "latest run" if about.parent == home() / "results" else f"run {about.parent.name}"
        files = [path for path in about.parent.iterdir() if path.name.startswith(f"{about.stem}.")]
        yield Entry("results", f"the {run} of {about.stem}", files, reason=_OWN)


def remove(entries: Collection[Entry]) -> int:
    """Delete those of the entries that may still be deleted, and return the bytes that this freed."""
    allowed = {path for entry in inventory() if entry.cost for path in entry.paths}
    chosen = Entry("", "", [path for entry in entries for path in entry.paths if path in allowed])
    freed = chosen.bytes
    for path in chosen.paths:
        if path.parent.name == "stores":
            _empty_store(path)
        elif path.is_dir():
            shutil.rmtree(path.rename(path.with_name(f".{path.name}")))  # so that half of it is never taken for all
        else:
            path.unlink()
    return freed


def _empty_store(folder: Path) -> None:
    """Delete a store's drawings. The splits that it chose are kept, so that no image changes its split later."""
    manifest = Manifest.read(folder)
    if not has_record(folder):
        write_record(folder, read_record(folder, manifest))
    Manifest(manifest.settings, manifest.source).write(folder)
    for shard in folder.glob(SHARDS):
        shard.unlink()
