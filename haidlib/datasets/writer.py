"""Changing a store, so that it can be resumed after a kill at any moment."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock, Timeout

from ..files import PARTIAL
from .format import MANIFEST, SCHEMA, Manifest, StoreError, is_intact, read_shard, shard_paths, write_shard
from .layout import Sample

SHARD_BYTES = 4_000_000  # the most that a killed build loses
_LOCK = ".lock"


class Writer:
    """Adds and removes rows. The store is marked unfinished from the first change on."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.left_out: dict[str, str] = {}
        self.digests: dict[Sample, int | None] = {}  # of the images stored before; None for a damaged drawing
        self._rows: list[dict[str, Any]] = []
        self._stale: list[str] = []
        self._bytes = 0
        for path in shard_paths(folder):
            self._adopt(path)

    def _adopt(self, path: Path) -> None:
        try:
            table = read_shard(path)
        except StoreError:  # its images are drawn again
            self._begin()
            path.unlink()
            return
        samples = map(Sample, *(table[name].to_pylist() for name in Sample._fields))
        for sample, digest, drawing in zip(samples, table["source_digest"].to_pylist(), table["drawing"], strict=True):
            self.digests[sample] = digest if is_intact(drawing.as_py()) else None

    def add(self, sample: Sample, row: dict[str, Any]) -> None:
        """Store a row, in place of the image's earlier one."""
        self.remove([sample])
        self._rows.append(row)
        self._bytes += len(row["drawing"])
        if self._bytes >= SHARD_BYTES:
            self.flush()

    def remove(self, samples: Iterable[Sample]) -> None:
        """Drop the rows that these images had before."""
        self._stale += [sample.path for sample in samples if sample in self.digests]

    def flush(self) -> None:
        """Write the changes so far. Removals go first, so that no image is ever there twice."""
        rows, stale = self._rows, self._stale
        self._rows, self._stale, self._bytes = [], [], 0
        if rows or stale:
            self._begin()
        if stale:
            self._drop(stale)
        if rows:
            number = max((int(path.stem) for path in shard_paths(self.folder)), default=-1) + 1
            write_shard(self.folder / f"{number:06}.arrow", pa.Table.from_pylist(rows, SCHEMA))

    def _drop(self, paths: Collection[str]) -> None:
        for shard in shard_paths(self.folder):
            table = read_shard(shard)
            kept = table.filter(pc.invert(pc.is_in(table["path"], pa.array(paths))))
            if len(kept) < len(table):
                write_shard(shard, kept)

    def _begin(self) -> None:
        if self.manifest.finished:
            self.manifest.finished = False
            self.manifest.write(self.folder)

    def finish(self, source: str) -> None:
        """Mark the store as whole."""
        self.flush()
        shards = {path.name: path.stat().st_size for path in shard_paths(self.folder)}
        manifest = Manifest(self.manifest.settings, source, True, shards, self.left_out)
        if manifest != self.manifest:
            manifest.write(self.folder)


def _holds_other_files(folder: Path) -> bool:
    if not folder.exists() or (folder / MANIFEST).exists():
        return False
    return not folder.is_dir() or any(path.name != _LOCK and path.suffix != PARTIAL for path in folder.iterdir())


@contextmanager
def writing(folder: Path, settings: dict[str, Any], source: str) -> Iterator[Writer]:
    """Open or create a store as its only writer, and finish it if the block succeeds."""
    if _holds_other_files(folder):
        raise StoreError(f"{folder} exists and is not a store; name a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise StoreError(f"another build is writing to {folder}") from None
    with lock:
        for leftover in folder.glob(f".*{PARTIAL}"):
            leftover.unlink()
        if not (folder / MANIFEST).exists():
            Manifest(settings, source).write(folder)
        manifest = Manifest.read(folder)
        for name, value in settings.items():
            if (stored := manifest.settings.get(name)) != value:
                raise StoreError(f"{folder} was built with {name} {stored}, not {value}; name a new folder")
        writer = Writer(folder, manifest)
        try:
            yield writer
        except KeyboardInterrupt:
            writer.flush()
            raise
        writer.finish(source)
