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

from ..files import atomic_write
from ..primitive.drawing import Drawing
from ..primitive.kinds import SHAPE
from .layout import Sample

IMPORTED = "imported"  # the effort of drawings that were made elsewhere
MANIFEST = "store.json"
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


class Seal(TypedDict):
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
    shards: dict[str, Seal] = field(default_factory=dict)  # by file name
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by image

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
                return manifest
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise StoreError(f"{folder / MANIFEST} is damaged ({error!r}); build into a new folder") from None
        raise StoreError(f"{folder} has format {version}, which is newer than this haidlib; upgrade haidlib")

    def _check(self) -> None:
        numbers = [max(self.settings["levels"]), *self.settings["mode"]]
        for name, seal in self.shards.items():
            start, stop = seal["drawings"]
            numbers += [int(name.removesuffix(".arrow")), seal["bytes"], seal["crc32"], start, stop]
        if any(type(number) is not int for number in numbers) or type(self.finished) is not bool:
            raise TypeError("a value has the wrong type")

    def write(self, folder: Path) -> None:
        """Replace the store's manifest."""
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


def is_intact(packed: bytes) -> bool:
    """Whether a packed drawing matches its checksum."""
    return len(packed) > _HEAD.itemsize and zlib.crc32(packed[4:]) == int.from_bytes(packed[:4], "little")


def unpack(packed: bytes) -> Drawing:
    """The reverse of `pack`."""
    content = packed[4:]
    if not is_intact(packed):
        raise StoreError("its checksum is wrong")
    head = np.frombuffer(content, _HEAD, 1)[0]
    size, extent, background = (tuple(head[name].tolist()) for name in ("size", "extent", "background"))
    return Drawing(np.frombuffer(content, SHAPE, offset=_HEAD.itemsize), background, size, extent)


def row(sample: Sample, digest: int, levels: Sequence[int], drawing: Drawing) -> dict[str, Any]:
    """One run of the generator on one image."""
    return sample._asdict() | {"source_digest": digest, "levels": levels, "drawing": pack(drawing)}


def read_shard(path: Path, seal: Seal) -> pa.Table:
    """A shard's rows, memory-mapped. Arrow trusts what it reads, so the seal is checked first."""
    if not path.is_file() or path.stat().st_size != seal["bytes"]:
        raise StoreError(f"{path} is damaged: it is missing or cut short")
    with pa.memory_map(str(path)) as file:
        content = file.read_buffer()
    if _seal(content, *seal["drawings"]) != seal:
        raise StoreError(f"{path} is damaged: its checksum is wrong")
    return pa.ipc.open_file(content).read_all()


def write_shard(path: Path, table: pa.Table) -> Seal:
    """Write a shard, whole or not at all."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table.combine_chunks())
    content = sink.getvalue()
    with atomic_write(path) as file:
        file.write(content)
    drawings = pa.ipc.open_file(content).get_batch(0)["drawing"].buffers()[-1]
    start = drawings.address - content.address
    return _seal(content, start, start + drawings.size)


def _seal(content: pa.Buffer, start: int, stop: int) -> Seal:
    return {
        "bytes": content.size,
        "drawings": [start, stop],
        "crc32": zlib.crc32(content[stop:], zlib.crc32(content[:start])),
    }
