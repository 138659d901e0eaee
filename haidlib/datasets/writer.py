"""Changing a store, so that it can be resumed after a kill at any moment."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock, Timeout

from ..files import PARTIAL
from .format import MANIFEST, SCHEMAS, Manifest, Seal, StoreError, is_intact, read_shard, write_shard
from .layout import Sample

SHARD_BYTES = 4_000_000  # the most that a killed build loses
_LOCK, _SHARDS = ".lock", "[0-9]" * 6 + ".arrow"
_LITTER = ".DS_Store", "Thumbs.db", "desktop.ini"  # what a file manager leaves in an empty folder


class Writer:
    """Adds and removes rows. The store is marked unfinished from the first change on."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.left_out: dict[str, str] = {}
        self.digests: dict[Sample, int | None] = {}  # of the images stored before; None for a damaged drawing
        self._rows: list[dict[str, Any]] = []
        self._stale: list[str] = []
        self._bytes = 0
        self._numbers = count(max((int(path.stem) for path in folder.glob(_SHARDS)), default=-1) + 1)
        for name in list(manifest.shards):
            self._adopt(name)

    def _read(self, name: str) -> pa.Table:
        return read_shard(self.folder / name, self.manifest.shards[name])

    def _adopt(self, name: str) -> None:
        try:
            table = self._read(name)
        except StoreError:  # its images are drawn again
            del self.manifest.shards[name]
            return
        samples = map(Sample, *(table[name].to_pylist() for name in Sample._fields))
        digests = table["import_digest" if self.manifest.format == 2 else "source_digest"].to_pylist()
        for sample, digest, drawing in zip(samples, digests, table["drawing"], strict=True):
            whole = is_intact(drawing.as_py()) and self.digests.get(sample, digest) is not None
            self.digests[sample] = digest if whole else None

    def add(self, sample: Sample, rows: list[dict[str, Any]]) -> None:
        """Store an image's rows, in place of its earlier ones."""
        self.remove([sample])
        self._rows += rows
        self._bytes += sum(len(row["drawing"]) for row in rows)
        if self._bytes >= SHARD_BYTES:
            self.flush()

    def remove(self, samples: Iterable[Sample]) -> None:
        """Drop the rows that these images had before."""
        self._stale += [sample.path for sample in samples if sample in self.digests]

    def flush(self) -> None:
        """Write the changes so far. They count from the moment that the manifest names their shards."""
        rows, stale, shards = self._rows, pa.array(self._stale, pa.string()), dict(self.manifest.shards)
        self._rows, self._stale, self._bytes = [], [], 0
        if not rows and not stale:
            return
        for name in self.manifest.shards if stale else ():
            table = self._read(name)
            kept = table.filter(pc.invert(pc.is_in(table["path"], stale)))
            if len(kept) < len(table):
                del shards[name]
                shards |= self._write(kept)
        shards |= self._write(pa.Table.from_pylist(rows, SCHEMAS[self.manifest.format]))
        self._commit(replace(self.manifest, finished=False, shards=shards))

    def _write(self, table: pa.Table) -> dict[str, Seal]:
        if not len(table):
            return {}
        name = f"{next(self._numbers):06}.arrow"
        return {name: write_shard(self.folder / name, table)}

    def _commit(self, manifest: Manifest) -> None:
        manifest.write(self.folder)
        self.manifest = manifest

    def finish(self, source: str) -> None:
        """Mark the store as whole, and remove the shards that it no longer names."""
        self.flush()
        manifest = replace(self.manifest, source=source, finished=True, left_out=self.left_out)
        if manifest != Manifest.read(self.folder):
            self._commit(manifest)
        for path in self.folder.glob(_SHARDS):
            if path.name not in manifest.shards:
                path.unlink()


def _holds_other_files(folder: Path) -> bool:
    if not folder.exists() or (folder / MANIFEST).exists():
        return False
    return not folder.is_dir() or any(
        path.name not in (_LOCK, *_LITTER) and path.suffix != PARTIAL for path in folder.iterdir()
    )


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
        for name in dict.fromkeys(["effort", *settings, *manifest.settings]):
            stored, wanted = (values.get(name, "none") for values in (manifest.settings, settings))
            if stored != wanted:
                raise StoreError(
                    f"{folder} was built with {name} {stored}, not {wanted}; use that, or name a new folder"
                )
        writer = Writer(folder, manifest)
        try:
            yield writer
        except KeyboardInterrupt:
            writer.flush()
            raise
        writer.finish(source)
