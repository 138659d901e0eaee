"""A second record of the splits that a store has chosen, which outlives a damaged shard."""

import json
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from sys import intern

from ..files import atomic_write
from .format import SHARDS, Manifest, salvage

_FILE = "splits.json"

Record = dict[str, tuple[str, int]]  # each image's split and source digest, by its path
KnownSplits = Mapping[str, str] | Mapping[str | int, str]  # by path, or by source digest


def has_record(folder: Path) -> bool:
    """Tell whether a store has a record. One that haidlib 0.4.0 built has none."""
    return (folder / _FILE).exists()


def read_record(folder: Path, manifest: Manifest) -> Record:
    """Read a store's record. If that is absent or damaged, gather what its shards still say."""
    with suppress(OSError, ValueError):
        content = (folder / _FILE).read_bytes()
        if content == _with_checksum(content.partition(b"\n")[2]):
            return {path: (intern(split), digest) for path, (split, digest) in json.loads(content)["images"].items()}
    sizes = {name: checksum["bytes"] for name, checksum in manifest.all_shards.items()}
    rows = (row for file in sorted(folder.glob(SHARDS)) for row in salvage(file, sizes.get(file.name, 0)))
    return {path: (split, digest) for path, split, digest in rows}


def _with_checksum(rest: bytes) -> bytes:
    """Begin a JSON object with a line that holds the checksum of its other lines."""
    return b'{"crc32": %d,\n%s' % (zlib.crc32(rest), rest)


def write_record(folder: Path, record: Record) -> None:
    """Replace a store's record, unless it is the same."""
    content = _with_checksum(f'"images": {json.dumps(record)}}}'.encode())
    if not has_record(folder) or (folder / _FILE).read_bytes() != content:
        with atomic_write(folder / _FILE) as file:
            file.write(content)


def known_splits(records: Iterable[Record]) -> dict[str | int, str]:
    """Index records by path, and by each digest whose copies all share one split. Later records win."""
    known: dict[str | int, str] = {}
    for record in records:
        by_digest = {digest: split for split, digest in record.values()}
        disputed = {digest for split, digest in record.values() if by_digest[digest] != split}
        known.update(by_digest.items())
        known.update((path, split) for path, (split, _) in record.items())
        for digest in disputed:
            del known[digest]
    return known
