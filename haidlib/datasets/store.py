"""Reading a finished store."""

import hashlib
import io
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from PIL import Image

from ..primitive.drawing import Drawing
from ..primitive.images import open_image
from ..primitive.limits import whole_number
from .format import SCHEMAS, Manifest, StoreError, pack, read_shard, source_digest, unpack
from .layout import Sample


class Store:
    """The drawings that `haid build` or `haid import` made. `store[i]` is one row's `Drawing`.

    A built store has a row for each image, and an imported one a row for each of its levels.
    `originals` is the folder of source images, if it has moved since the build.
    """

    def __init__(self, folder: str | PathLike[str], originals: str | PathLike[str] | None = None) -> None:
        self.folder = Path(folder).absolute()
        self.manifest = Manifest.read(self.folder)
        if not self.manifest.finished:
            raise StoreError(f"{folder} is unfinished; run the same build again to complete it")
        self.originals = Path(originals or self.manifest.source).absolute()
        self._firsts, self._files = [0], []  # of each shard: its first row, its path, and where its drawings begin
        self._in_order, last, labels, splits = True, "", [], []
        for (name, seal), shard in zip(self.manifest.shards.items(), self._shards(), strict=True):
            paths, lengths = shard["path"], pc.binary_length(shard["drawing"]).to_numpy()
            self._firsts.append(self._firsts[-1] + len(shard))
            self._files.append((str(self.folder / name), np.cumsum(np.r_[seal["drawings"][0], lengths], dtype="u4")))
            self._in_order &= last <= paths[0].as_py() and not pc.any(pc.greater(paths[:-1], paths[1:])).as_py()
            last = paths[-1].as_py()
            labels += shard["label"].dictionary_encode().chunks
            splits += shard["split"].dictionary_encode().chunks
        self.classes, self.labels = _numbered(labels, np.int64)  # a label is a row's place in the classes
        self.splits, self._split_numbers = _numbered(splits, np.int8)
        self._digests: dict[int | None, str] = {}

    def _shards(self) -> Iterator[pa.Table]:
        return (read_shard(self.folder / name, seal) for name, seal in self.manifest.shards.items())

    @cached_property
    def table(self) -> pa.Table:
        """All rows, memory-mapped."""
        return pa.concat_tables([SCHEMAS[self.manifest.format].empty_table(), *self._shards()])

    @property
    def levels(self) -> list[int]:
        """The levels that the store was built for."""
        return self.manifest.settings["levels"]

    @property
    def effort(self) -> str:
        """The effort that drew it, or "imported"."""
        return self.manifest.settings["effort"]

    @property
    def has_budget(self) -> bool:
        """Whether each image has its own numbers of shapes."""
        return "budget" in self.manifest.settings

    @property
    def has_originals(self) -> bool:
        """False for a store that was imported without them."""
        return self.manifest.settings.get("originals", True)

    @property
    def bytes(self) -> int:
        """The size of its shards."""
        return sum(seal["bytes"] for seal in self.manifest.shards.values())

    def rows(self, split: str | None, level: int | None = None) -> np.ndarray:
        """A row for each image of a split, or of all splits, in the order of their paths.

        It is the image's shortest run that reaches `level`, which by default is the highest.
        """
        if split is not None and split not in self.splits:
            raise ValueError(f"{self.folder} has no split {split!r}; it has {', '.join(self.splits) or 'none'}")
        level = self.levels[-1] if level is None else whole_number("the level", level, 0, self.levels[-1])
        order = np.arange(len(self)) if self._in_order else pc.sort_indices(self.table["path"]).to_numpy().astype(int)
        if self.manifest.format == 2:
            order = order[bisect_left(self.levels, level) :: len(self.levels)]
        return order if split is None else order[self._split_numbers[order] == self.splits.index(split)]

    def path(self, row: int) -> str:
        """The path of a row's image, from the source folder."""
        return self.table["path"][row].as_py()

    def samples(self, rows: np.ndarray) -> list[Sample]:
        """The path, split and class of several rows."""
        return list(map(Sample, *(self.table[name].take(rows).to_pylist() for name in Sample._fields)))

    def prefix(self, row: int, level: int) -> Drawing:
        """A row at a level. Under a budget, the level is a mean, and the row has its own number of shapes."""
        return self[row][: self._between(level, self.table["levels"][row].as_py()) if self.has_budget else level]

    def most_shapes(self, level: int) -> int:
        """No row has more shapes than this at a level."""
        if not self.has_budget:
            return level
        counts = pc.list_flatten(self.table["levels"]).to_numpy().reshape(len(self), len(self.levels))
        return self._between(level, counts.max(0, initial=0).tolist())

    def _between(self, level: int, counts: list[int]) -> int:
        return round(np.interp(level, [0, *self.levels], [0, *counts]))

    def drawing(self, row: int, level: int) -> Drawing:
        """`prefix`, at the size that all levels of its image share."""
        drawing = self.prefix(row, level)
        return replace(drawing, size=tuple(self.table["size"][row].as_py())) if self.manifest.format == 2 else drawing

    def original_file(self, row: int) -> Path:
        """The file that a row was drawn from."""
        if not self.has_originals:
            raise StoreError(f"{self.folder} has no raster images; import it again with --originals FOLDER")
        path = self.originals / self.path(row)
        if not path.is_file():
            raise StoreError(f"the original {path} is missing; if its folder has moved, pass originals=FOLDER")
        return path

    def original(self, row: int) -> Image.Image:
        """The image that a row was drawn from."""
        content = (path := self.original_file(row)).read_bytes()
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
            for row in (self.rows(None, level) if level is not None else self._all_rows()).tolist():
                digest.update(pack(self[row] if level is None else self.prefix(row, level)))
            self._digests[level] = digest.hexdigest()[:16]
        return self._digests[level]

    def _all_rows(self) -> np.ndarray:
        runs = self.levels if self.manifest.format == 2 else self.levels[-1:]
        return np.concatenate([self.rows(None, level) for level in runs])

    def __len__(self) -> int:
        return self._firsts[-1]

    def __iter__(self) -> Iterator[Drawing]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, row: int) -> Drawing:
        row = range(len(self))[row]
        shard = bisect_right(self._firsts, row) - 1
        name, bounds = self._files[shard]
        start, stop = bounds[row - self._firsts[shard] :][:2].tolist()
        try:
            with open(name, "rb", buffering=0) as file:  # mapped, each page once read would count as our memory
                file.seek(start)
                return unpack(file.read(stop - start))
        except FileNotFoundError:
            raise StoreError(f"{self.folder} has changed since it was opened") from None
        except StoreError as error:
            raise StoreError(f"{self.folder} is damaged at the drawing of {self.path(row)}: {error}") from None

    def __reduce__(self) -> tuple:
        return _reopen, (self.folder, self.originals, self.manifest.shards)

    def __repr__(self) -> str:
        return f"<Store of {len(self):,} drawings at levels {self.levels}>"


def _numbered(parts: list[pa.DictionaryArray], dtype: type) -> tuple[list[str], np.ndarray]:
    """The sorted names in a column, and each row's place among them."""
    names = sorted({name for part in parts for name in part.dictionary.to_pylist()})
    known = pa.array(names, pa.string())
    places = [pc.index_in(part.dictionary, known).to_numpy().astype(dtype)[part.indices.to_numpy()] for part in parts]
    return names, np.concatenate([np.zeros(0, dtype), *places])


def _reopen(folder: Path, originals: Path, shards: dict) -> Store:
    store = Store(folder, originals)
    if store.manifest.shards != shards:
        raise StoreError(f"{folder} has changed since it was opened")
    return store
