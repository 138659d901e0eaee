"""The files of a store. docs/store.md describes them."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..files import atomic_write
from ..primitive.drawing import Drawing
from ..primitive.kinds import SHAPE, Kind
from .layout import Sample

IMPORTED = "imported"  # the effort of drawings that were made elsewhere
MANIFEST = "store.json"
COPIES = "source-images"  # the folder in a store for the images of a source that has no files
SHARDS = "[0-9]" * 6 + ".arrow"
SCHEMA = pa.schema(
    [
        ("path", pa.string()),
        ("split", pa.string()),
        ("label", pa.string()),
        ("source_digest", pa.uint64()),
        ("levels", pa.list_(pa.uint32())),
        ("drawing", pa.binary()),
    ]
)
SCHEMAS = {
    1: SCHEMA,
    2: pa.schema([*SCHEMA, ("import_digest", pa.uint64()), ("size", pa.list_(pa.uint32()))]),
    3: SCHEMA,
}
_HEAD = np.dtype([("size", "<u4", 2), ("extent", "<f8", 2), ("background", "u1", 3)])
_KINDS = slice(4 + _HEAD.itemsize + SHAPE.itemsize - 1, None, SHAPE.itemsize)  # each shape's kind, in a packed drawing
_KNOWN_KINDS = bytes(list(Kind))


class ShardChecksum(TypedDict):
    """A shard's size and checksum. That leaves out the drawings, which have their own, so a store opens at once."""

    bytes: int
    drawings: list[int]  # their range of bytes
    crc32: int


class StoreError(ValueError):
    """A store that cannot be read or built. The message says why."""


@dataclass
class Manifest:
    """What a store says of itself."""

    settings: dict[str, Any]
    source: str
    finished: bool = False
    shards: dict[str, ShardChecksum] = field(default_factory=dict)  # by file name
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by image
    set_aside: dict[str, ShardChecksum] = field(default_factory=dict)  # shards of the images that are missing
    unchecked: list[str] = field(default_factory=list)  # shards that may hold drawings of misread images
    shard_count: int | None = None  # as last written, so that a lost entry is noticed
    classes: list[str] = field(default_factory=list)  # in the source's order; any others follow, sorted

    @property
    def all_shards(self) -> dict[str, ShardChecksum]:
        """The shards that are served, and those that are set aside."""
        return self.shards | self.set_aside

    @property
    def format(self) -> int:
        """1 for a row for each image, 2 for one for each of its levels, and 3 if each has its own numbers of shapes."""
        return 2 if self.settings["effort"] == IMPORTED else 3 if "budget" in self.settings else 1

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """The manifest of a store, finished or not."""
        if not (folder / MANIFEST).is_file():
            raise StoreError(f"{folder} is not a store: it has no {MANIFEST}")
        try:
            fields = json.loads((folder / MANIFEST).read_bytes())
            version = fields.pop("format")
            if version in SCHEMAS and version == (manifest := cls(**fields)).format:
                manifest._check()
                if "unchecked" not in fields and version != 2:
                    manifest.unchecked = list(manifest.shards)
                return manifest
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise StoreError(f"{folder / MANIFEST} is damaged ({error!r}); build into a new folder") from None
        raise StoreError(f"{folder} has format {version}, which is newer than this haidlib; upgrade haidlib")

    def _check(self) -> None:
        numbers = [max(self.settings["levels"]), *self.settings["mode"]]
        numbers += [int(name.removesuffix(".arrow")) for name in [*self.all_shards, *self.unchecked]]
        for checksum in self.all_shards.values():
            start, stop = checksum["drawings"]
            numbers += [checksum["bytes"], checksum["crc32"], start, stop]
        if any(type(number) is not int for number in numbers) or type(self.finished) is not bool:
            raise TypeError("a value has the wrong type")

    def write(self, folder: Path) -> None:
        """Replace the store's manifest."""
        self.shard_count = len(self.all_shards)
        with atomic_write(folder / MANIFEST) as file:
            file.write(json.dumps({"format": self.format} | asdict(self), indent=1).encode())


def source_digest(content: bytes) -> int:
    """64 bits that tell whether an image file has changed."""
    return int.from_bytes(hashlib.sha256(content).digest()[:8], "big")


def pack(drawing: Drawing) -> bytes:
    """A drawing as bytes, with a checksum."""
    head = np.array((drawing.size, drawing.extent, drawing.background), _HEAD)
    content = head.tobytes() + drawing.shapes.tobytes()
    return zlib.crc32(content).to_bytes(4, "little") + content


def _matches_checksum(packed: bytes) -> bool:
    return len(packed) > _HEAD.itemsize and zlib.crc32(packed[4:]) == int.from_bytes(packed[:4], "little")


def is_intact(packed: bytes, shapes: int) -> bool:
    """Tell whether a packed drawing matches its checksum, and has that many shapes, all of known kinds."""
    kinds = packed[_KINDS]
    return _matches_checksum(packed) and len(kinds) == shapes and not kinds.translate(None, _KNOWN_KINDS)


def unpack(packed: bytes) -> Drawing:
    """The reverse of `pack`."""
    content = packed[4:]
    if not _matches_checksum(packed):
        raise StoreError("its checksum is wrong")
    if unknown := packed[_KINDS].translate(None, _KNOWN_KINDS):
        raise StoreError(
            f"it has a shape of the unknown kind {unknown[0]}; if a newer haidlib wrote it, upgrade haidlib"
        )
    head = np.frombuffer(content, _HEAD, 1)[0]
    size, extent, background = (tuple(head[name].tolist()) for name in ("size", "extent", "background"))
    return Drawing(np.frombuffer(content, SHAPE, offset=_HEAD.itemsize), background, size, extent)


def row(sample: Sample, digest: int, levels: Sequence[int], drawing: Drawing) -> dict[str, Any]:
    """One run of the generator on one image."""
    return sample._asdict() | {"source_digest": digest, "levels": levels, "drawing": pack(drawing)}


def read_shard(path: Path, checksum: ShardChecksum) -> pa.Table:
    """Return a shard's rows, memory-mapped. Arrow trusts what it reads, so the checksum is compared first."""
    if not path.is_file() or path.stat().st_size != checksum["bytes"]:
        raise StoreError(f"{path} is damaged: it is missing or cut short")
    with pa.memory_map(str(path)) as file:
        content = file.read_buffer()
    if _checksum(content, *checksum["drawings"]) != checksum:
        raise StoreError(f"{path} is damaged: its checksum is wrong")
    return pa.ipc.open_file(content).read_all()


def salvage(path: Path, size: int = 0) -> list[tuple[str, str, int]]:
    """Return what is left of the paths, splits and source digests in a shard of `size` bytes that may be damaged."""
    try:
        stream = pa.py_buffer(path.read_bytes().ljust(size, b"\0"))[8:]  # a file is a stream behind a signature
        batch = pa.ipc.open_stream(stream).read_next_batch().select(["path", "split", "source_digest"])
        batch.validate(full=True)
    except (OSError, ValueError, KeyError, StopIteration, pa.ArrowException):
        return []
    rows = zip(*(column.to_pylist() for column in batch.columns), strict=True)
    return [row for row in rows if row[1] in ("train", "val", "test")]


def check_levels(folder: Path, manifest: Manifest, shard: pa.Table) -> None:
    """Refuse a manifest that names other levels than a shard was drawn for."""
    levels, drawn = manifest.settings["levels"], pc.list_flatten(shard["levels"]).to_numpy()
    if "budget" in manifest.settings:  # the rows hold their own numbers of shapes
        noted = json.loads((shard.schema.metadata or {}).get(b"levels", "null")) or levels
        agrees = noted == levels and len(drawn) == len(shard) * len(levels)
    else:
        images = len(shard) // len(levels) if manifest.format == 2 else len(shard)
        agrees = np.array_equal(drawn, np.tile(levels, images))
    if not agrees:
        raise StoreError(
            f"{folder / MANIFEST} is damaged: the shards were not drawn for its levels {levels}; restore it, or build"
            " into a new folder"
        )


def write_shard(path: Path, table: pa.Table) -> ShardChecksum:
    """Write a shard, whole or not at all."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table.combine_chunks())
    content = sink.getvalue()
    with atomic_write(path) as file:
        file.write(content)
    drawings = pa.ipc.open_file(content).get_batch(0)["drawing"].buffers()[-1]
    start = drawings.address - content.address
    return _checksum(content, start, start + drawings.size)


def _checksum(content: pa.Buffer, start: int, stop: int) -> ShardChecksum:
    return {
        "bytes": content.size,
        "drawings": [start, stop],
        "crc32": zlib.crc32(content[stop:], zlib.crc32(content[:start])),
    }
