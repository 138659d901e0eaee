"""Changing a store, so that it can be resumed after a kill at any moment."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from sys import intern
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock, Timeout

from ..files import PARTIAL
from .format import (
    COPIES,
    MANIFEST,
    SCHEMAS,
    SHARDS,
    Manifest,
    ShardChecksum,
    StoreError,
    check_levels,
    is_intact,
    read_shard,
    write_shard,
)
from .layout import Sample

SHARD_BYTES = 4_000_000  # the most that a killed build loses
_LOCK = ".lock"
_LITTER = ".DS_Store", "Thumbs.db", "desktop.ini"  # what a file manager leaves in an empty folder


class OtherGenerator(StoreError):
    """A store that another version of the generator drew."""


class Stored(NamedTuple):
    """An image whose rows were in the store when it was opened."""

    path: str
    split: str
    label: str
    digest: int | None  # of the files that it was made from, or None if a drawing is damaged
    shard: str
    row: int  # its first in that shard


class Writer:
    """Adds and rearranges rows. The store is marked unfinished from the first change on."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.left_out: dict[str, str] = {}
        self.classes: list[str] = []
        self.stored: list[Stored] = []
        self.damaged: list[str] = []  # shards whose images have to be drawn again
        self._rows: list[dict[str, Any]] = []
        self._bytes = 0
        self._rows_per_image = len(manifest.settings["levels"]) if manifest.format == 2 else 1
        names = [*manifest.all_shards, *(path.name for path in folder.glob(SHARDS))]
        self._numbers = count(max((int(name.removesuffix(".arrow")) for name in names), default=-1) + 1)
        for name in manifest.all_shards:
            self._adopt(name)

    def _read(self, name: str) -> pa.Table:
        return read_shard(self.folder / name, self.manifest.shards.get(name) or self.manifest.set_aside[name])

    def _adopt(self, name: str) -> None:
        try:
            table = self._read(name)
        except StoreError:
            self.damaged.append(name)
            return
        check_levels(self.folder, self.manifest, table)
        step, paths = self._rows_per_image, table["path"].to_pylist()
        splits, labels = (list(map(intern, table[column].to_pylist())) for column in ("split", "label"))
        digests = table["import_digest" if self.manifest.format == 2 else "source_digest"].to_pylist()
        levels = pc.list_flatten(table["levels"]).to_numpy().reshape(len(table), -1)
        own = self.manifest.format == 2 and "budget" in self.manifest.settings  # a row lists the counts of all levels
        counts = [levels[row, row % step] for row in range(len(table))] if own else levels[:, -1].tolist()
        whole = list(map(is_intact, table["drawing"].to_pylist(), counts))
        self.stored += (
            Stored(
                paths[row], splits[row], labels[row], digests[row] if all(whole[row : row + step]) else None, name, row
            )
            for row in range(0, len(table), step)
        )

    def rearrange(self, served: Mapping[Stored, Sample]) -> None:
        """Serve these stored images, under the given paths, splits and classes, and set all others aside.

        It happens in one step, before any rows are added. The served images count as checked from then on.
        """
        by_shard = defaultdict(list)
        for image in self.stored:
            by_shard[image.shard].append(image)
        new = replace(self.manifest, shards={}, set_aside={}, unchecked=[])
        for name, images in by_shard.items():
            checksum = self.manifest.shards.get(name) or self.manifest.set_aside[name]
            if all(served.get(image) == image[:3] for image in images):
                new.shards[name] = checksum
                continue
            kept = {image: served[image] for image in images if image in served}
            others = {image: Sample(*image[:3]) for image in images if image not in served}
            new.shards |= self._write(self._renamed(name, kept))
            aside = self._write(self._renamed(name, others)) if kept else {name: checksum}
            new.set_aside |= aside
            new.unchecked += aside if name in self.manifest.unchecked else ()
        if (new.shards, new.set_aside) != (self.manifest.shards, self.manifest.set_aside):
            self._commit(replace(new, finished=False))
        else:
            self.manifest = new

    def _renamed(self, name: str, images: Mapping[Stored, Sample]) -> pa.Table:
        rows = {image.row + step: sample for image, sample in images.items() for step in range(self._rows_per_image)}
        table = self._read(name).take(pa.array(list(rows), pa.int64()))
        for index, column in enumerate(Sample._fields):
            table = table.set_column(index, column, pa.array([sample[index] for sample in rows.values()], pa.string()))
        return table

    def add(self, rows: list[dict[str, Any]]) -> None:
        """Store the rows of an image that is not served yet."""
        self._rows += rows
        self._bytes += sum(len(row["drawing"]) for row in rows)
        if self._bytes >= SHARD_BYTES:
            self.flush()

    def flush(self) -> None:
        """Write the rows added so far. They count from the moment that the manifest names their shard."""
        rows, self._rows, self._bytes = self._rows, [], 0
        if rows:
            shard = self._write(pa.Table.from_pylist(rows, SCHEMAS[self.manifest.format]))
            self._commit(replace(self.manifest, finished=False, shards=self.manifest.shards | shard))

    def delete_set_aside(self, paths: list[str]) -> None:
        """Delete the rows that are set aside under these paths."""
        self.flush()
        new, doomed = replace(self.manifest, finished=False, set_aside={}, unchecked=[]), pa.array(paths, pa.string())
        for name, checksum in self.manifest.set_aside.items():
            table = self._read(name)
            kept = table.filter(pc.invert(pc.is_in(table["path"], doomed)))
            aside = self._write(kept) if len(kept) < len(table) else {name: checksum}
            new.set_aside |= aside
            new.unchecked += aside if name in self.manifest.unchecked else ()
        if new.set_aside != self.manifest.set_aside:
            self._commit(new)

    def _write(self, table: pa.Table) -> dict[str, ShardChecksum]:
        if not len(table):
            return {}
        if "budget" in self.manifest.settings:
            table = table.replace_schema_metadata({"levels": json.dumps(self.manifest.settings["levels"])})
        name = f"{next(self._numbers):06}.arrow"
        return {name: write_shard(self.folder / name, table)}

    def _commit(self, manifest: Manifest) -> None:
        manifest.write(self.folder)
        self.manifest = manifest

    def finish(self, source: str) -> None:
        """Mark the store as whole, and remove the shards that it no longer names."""
        self.flush()
        named = self.manifest.all_shards
        manifest = replace(self.manifest, source=source, finished=True, left_out=self.left_out, shard_count=len(named))
        manifest.classes = self.classes
        if manifest != Manifest.read(self.folder):
            self._commit(manifest)
        for path in self.folder.glob(SHARDS):
            if path.name not in named:
                path.unlink()


def check_target(folder: Path) -> None:
    """Refuse a folder that is no store, but holds other files."""
    if folder.exists() and not (folder / MANIFEST).exists():
        ours = _LOCK, COPIES, *_LITTER
        if not folder.is_dir() or any(path.name not in ours and path.suffix != PARTIAL for path in folder.iterdir()):
            raise StoreError(f"{folder} exists and is not a store; name a new or empty folder")


def _check_settings(folder: Path, manifest: Manifest, settings: dict[str, Any]) -> None:
    names = dict.fromkeys(["effort", *settings, *manifest.settings])
    for name in sorted(names, key=lambda name: name == "generator"):  # it follows from the others
        stored, wanted = (values.get(name, "none") for values in (manifest.settings, settings))
        if stored == wanted:
            continue
        problem = f"{folder} was built with {name} {stored}, not {wanted}"
        if name == "generator":
            raise OtherGenerator(f"{problem}, so it cannot be updated; build it anew in a new folder")
        raise StoreError(f"{problem}; use that, or name a new folder")


@contextmanager
def writing(folder: Path, settings: dict[str, Any], source: str) -> Iterator[Writer]:
    """Open or create a store as its only writer, and finish it if the block succeeds."""
    check_target(folder)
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
        _check_settings(folder, manifest, settings)
        writer = Writer(folder, manifest)
        try:
            yield writer
        except KeyboardInterrupt:
            writer.flush()
            raise
        writer.finish(source)
