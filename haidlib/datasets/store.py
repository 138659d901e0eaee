"""Reading a finished store."""

import hashlib
import io
import operator
from collections.abc import Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from PIL import Image

from ..primitive.drawing import Drawing
from ..primitive.images import open_image
from .format import SCHEMA, Manifest, StoreError, pack, read_shard, source_digest, unpack


class Store:
    """The drawings that `haid build` made. `store[i]` is one `Drawing`, at the highest level.

    `originals` is the folder of source images, if it has moved since the build.
    """

    def __init__(self, folder: str | PathLike[str], originals: str | PathLike[str] | None = None) -> None:
        self.folder = Path(folder).absolute()
        self.manifest = Manifest.read(self.folder)
        if not self.manifest.finished:
            raise StoreError(f"{folder} is unfinished; run the same build again to complete it")
        self.originals = Path(originals or self.manifest.source).absolute()
        self._count, classes, splits = 0, set(), set()
        for shard in self._shards():  # one at a time, so that opening takes little memory
            self._count += len(shard)
            classes.update(pc.unique(shard["label"]).to_pylist())
            splits.update(pc.unique(shard["split"]).to_pylist())
        self.classes: list[str] = sorted(classes)
        self.splits: list[str] = sorted(splits)
        self._digests: dict[int | None, str] = {}

    def _shards(self) -> Iterator[pa.Table]:
        return (read_shard(self.folder / name, seal) for name, seal in self.manifest.shards.items())

    @cached_property
    def table(self) -> pa.Table:
        """All rows, memory-mapped."""
        return pa.concat_tables([SCHEMA.empty_table(), *self._shards()])

    @cached_property
    def _drawings(self) -> pa.ChunkedArray:
        return self.table["drawing"]

    @property
    def levels(self) -> list[int]:
        """The levels that the store was built for."""
        return self.manifest.settings["levels"]

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's place in `classes`."""
        return pc.index_in(self.table["label"], pa.array(self.classes, pa.string())).to_numpy().astype(np.int64)

    def rows(self, split: str | None) -> np.ndarray:
        """The rows of a split, or of all splits, in the order of their images' paths."""
        if split is not None and split not in self.splits:
            raise ValueError(f"{self.folder} has no split {split!r}; it has {', '.join(self.splits)}")
        order = pc.sort_indices(self.table["path"]).to_numpy().astype(np.int64)
        return order if split is None else order[pc.equal(self.table["split"], split).to_numpy()[order]]

    def path(self, row: int) -> str:
        """The path of a row's image, from the source folder."""
        return self.table["path"][row].as_py()

    def original(self, row: int) -> Image.Image:
        """The image that a row was drawn from."""
        path = self.originals / self.path(row)
        if not path.is_file():
            raise StoreError(f"the original {path} is missing; if its folder has moved, pass originals=FOLDER")
        content = path.read_bytes()
        if source_digest(content) != self.table["source_digest"][row].as_py():
            raise StoreError(f"{path} has changed since it was drawn; run the build again")
        return open_image(io.BytesIO(content))

    @cached_property
    def source_digest(self) -> str:
        """A digest of the source images, with their order, splits and classes."""
        order, digest = self.rows(None), hashlib.sha256()
        for column in "split", "label", "source_digest":
            digest.update(repr(self.table[column].take(order).to_pylist()).encode())
        return digest.hexdigest()[:16]

    def digest(self, level: int | None = None) -> str:
        """A digest of the source images and their drawings, whole or up to a level."""
        if level not in self._digests:
            digest = hashlib.sha256(self.source_digest.encode())
            for row in self.rows(None).tolist():
                digest.update(pack(self[row][:level]))
            self._digests[level] = digest.hexdigest()[:16]
        return self._digests[level]

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, row: int) -> Drawing:
        try:
            return unpack(self._drawings[operator.index(row)].as_py())
        except StoreError as error:
            raise StoreError(f"{self.folder} is damaged at the drawing of {self.path(row)}: {error}") from None

    def __reduce__(self) -> tuple:
        return Store, (self.folder, self.originals)  # each worker maps the files for itself

    def __repr__(self) -> str:
        return f"<Store of {len(self):,} drawings at levels {self.levels}>"
