"""Reading a finished store."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from PIL import Image

from ..home import mark_in_use
from ..primitive.drawing import Drawing, scaled
from ..primitive.images import open_image
from ..primitive.limits import whole_number
from .format import (
    COPIES,
    MANIFEST,
    SCHEMAS,
    SHARDS,
    Manifest,
    StoreError,
    check_levels,
    pack,
    read_shard,
    salvage,
    source_digest,
    unpack,
)
from .layout import Sample
from .misreading import REMEDY, describe_misread, was_misread
from .report import warn

_SPOT_CHECKS = 64  # originals that are looked at before the drawings of an unchecked store are used


class Store:
    """The drawings that `haid build` or `haid import` made. `store[row]` is one row's :class:`haidlib.Drawing`.

    A built store has a row for each image, and an imported one a row for each of its levels. Missing images have none.

    Args:
        folder: the store's folder.
        originals: the folder of source images, if it has moved since the build.

    Attributes:
        classes: the names of the classes, sorted, or in the order of the data set that the store was built from.
        labels: each row's class, as an index into `classes`.
        splits: the sorted names of the splits.
        changes: how many images the call that returned this store has "added", "redrawn", "moved", "restored" and
            "pruned".

    Raises:
        StoreError: if the store is unfinished, damaged, or of a newer format.

    Example:
        >>> from haidlib.datasets import Store, build
        >>> built = build("demo-photos", "store", levels=[2, 5])
        >>> store = Store("store")
        >>> len(store), store.levels, store.classes[:2], len(store[0])
        (200, [2, 5], ['astronaut', 'brick'], 5)
    """

    def __init__(self, folder: str | PathLike[str], originals: str | PathLike[str] | None = None) -> None:
        self.folder = mark_in_use(Path(folder).absolute())
        self.manifest = Manifest.read(self.folder)
        if not self.manifest.finished:
            raise StoreError(f"{folder} is unfinished; run the same build again to complete it")
        has_copies = Path(self.manifest.source).name == COPIES and (self.folder / COPIES).is_dir()  # they move with it
        self.originals = Path(originals or (self.folder / COPIES if has_copies else self.manifest.source)).absolute()
        self._firsts, self._files = [0], []  # of each shard: its first row, its path, and where its drawings begin
        self._in_order, last, labels, splits = True, "", [], []
        for (name, checksum), shard in zip(self.manifest.shards.items(), self._shards(), strict=True):
            check_levels(self.folder, self.manifest, shard)
            paths, lengths = shard["path"], pc.binary_length(shard["drawing"]).to_numpy()
            self._firsts.append(self._firsts[-1] + len(shard))
            starts = np.cumsum(np.r_[checksum["drawings"][0], lengths], dtype="u4")
            self._files.append((str(self.folder / name), starts))
            self._in_order &= last <= paths[0].as_py() and not pc.any(pc.greater(paths[:-1], paths[1:])).as_py()
            last = paths[-1].as_py()
            labels += shard["label"].dictionary_encode().chunks
            splits += shard["split"].dictionary_encode().chunks
        if self._has_lost_shard():
            raise StoreError(f"{self.folder / MANIFEST} is damaged: it has lost a shard; run the same build again")
        self.classes, self.labels = _numbered(labels, np.int64, self.manifest.classes)
        self.splits, self._split_numbers = _numbered(splits, np.int8)
        self.changes = Counter[str]()
        self._digests: dict[int | None, str] = {}

    def _has_lost_shard(self) -> bool:
        """Compare the number of shards or, where the manifest has none, look for images in shards that it omits."""
        if self.manifest.shard_count is not None:
            return self.manifest.shard_count != len(self.manifest.all_shards)
        omitted = (file for file in self.folder.glob(SHARDS) if file.name not in self.manifest.shards)
        paths = {path for file in omitted for path, _, _ in salvage(file)}
        return bool(paths) and not paths.issubset(self.table["path"].to_pylist())

    def _shards(self) -> Iterator[pa.Table]:
        return (read_shard(self.folder / name, checksum) for name, checksum in self.manifest.shards.items())

    @cached_property
    def table(self) -> pa.Table:
        """All rows as an Arrow table, memory-mapped."""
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
        """The size in bytes of the shards that it serves."""
        return sum(checksum["bytes"] for checksum in self.manifest.shards.values())

    @cached_property
    def missing(self) -> list[str]:
        """The paths of images whose drawings are kept but not served, because the last build could not read them."""
        shards = (read_shard(self.folder / name, checksum) for name, checksum in self.manifest.set_aside.items())
        return sorted({path for shard in shards for path in shard["path"].to_pylist()})

    @property
    def copies_across_splits(self) -> int:
        """How many validation and test images have a byte-identical copy in another split."""
        digests = {split: self.table["source_digest"].to_numpy()[self.rows(split)] for split in self.splits}
        return sum(
            int(np.isin(own, np.concatenate([other for other in digests.values() if other is not own])).sum())
            for split, own in digests.items()
            if split != "train" and len(digests) > 1
        )

    def rows(self, split: str | None, level: int | None = None) -> np.ndarray:
        """Return a row for each image of a split, in the order of their paths.

        Args:
            split: "train", "val" or "test", or None for all.
            level: in an imported store, take the shortest run that reaches this level. By default, the highest.

        Returns:
            An array of row numbers.

        Example:
            >>> from haidlib.datasets import build
            >>> store = build("demo-photos", "store", levels=[2, 5])
            >>> store.rows("train")[:3].tolist()
            [0, 1, 2]
        """
        if split is not None and split not in self.splits:
            raise ValueError(f"{self.folder} has no split {split!r}; it has {', '.join(self.splits) or 'none'}")
        level = self.levels[-1] if level is None else whole_number("the level", level, 0, self.levels[-1])
        order = np.arange(len(self)) if self._in_order else pc.sort_indices(self.table["path"]).to_numpy().astype(int)
        if self.manifest.format == 2:
            order = order[bisect_left(self.levels, level) :: len(self.levels)]
        return order if split is None else order[self._split_numbers[order] == self.splits.index(split)]

    def path(self, row: int) -> str:
        """Return the path of a row's image.

        Args:
            row: the number of a row.

        Returns:
            The path from the source folder, with forward slashes.

        Example:
            >>> from haidlib.datasets import build
            >>> store = build("demo-photos", "store", levels=[2, 5])
            >>> store.path(0)
            'astronaut/00.jpg'
        """
        return self.table["path"][row].as_py()

    def samples(self, rows: np.ndarray) -> list[Sample]:
        """Describe the images of several rows.

        Args:
            rows: row numbers, as `rows` gives them.

        Returns:
            A named tuple of `path`, `split` and `label` for each row.

        Example:
            >>> from haidlib.datasets import build
            >>> store = build("demo-photos", "store", levels=[2, 5])
            >>> store.samples(store.rows(None))[0]
            Sample(path='astronaut/00.jpg', split='train', label='astronaut')
        """
        return list(map(Sample, *(self.table[name].take(rows).to_pylist() for name in Sample._fields)))

    def prefix(self, row: int, level: int) -> Drawing:
        """Return the first shapes of a row's drawing.

        Args:
            row: the number of a row.
            level: the number of shapes. Under a budget it is a mean, and the row has its own number.

        Returns:
            A :class:`haidlib.Drawing`, at the size that it was stored with.

        Example:
            >>> from haidlib.datasets import build
            >>> store = build("demo-photos", "store", levels=[2, 5])
            >>> len(store.prefix(0, 2))
            2
        """
        return self[row][: self._between(level, self.table["levels"][row].as_py()) if self.has_budget else level]

    def most_shapes(self, level: int) -> int:
        """Return the length of the longest drawing at a level.

        Args:
            level: a number of shapes.

        Returns:
            The level itself, or under a budget a number of shapes that no row exceeds.

        Example:
            >>> from haidlib.datasets import build
            >>> store = build("demo-photos", "store", levels=[2, 5])
            >>> store.most_shapes(5)
            5
        """
        if not self.has_budget:
            return level
        counts = pc.list_flatten(self.table["levels"]).to_numpy().reshape(len(self), len(self.levels))
        return self._between(level, counts.max(0, initial=0).tolist())

    def _between(self, level: int, counts: list[int]) -> int:
        return round(np.interp(level, [0, *self.levels], [0, *counts]))

    def drawing(self, row: int, level: int) -> Drawing:
        """Return a row's drawing at a level, as :class:`HAID` serves it.

        Args:
            row: the number of a row.
            level: the number of shapes, as in `prefix`.

        Returns:
            A :class:`haidlib.Drawing`, at the size that all levels of its image share.

        Example:
            >>> from haidlib.datasets import build
            >>> store = build("demo-photos", "store", levels=[2, 5])
            >>> store.drawing(0, 2).save("first.svg")
        """
        drawing = self.prefix(row, level)
        return replace(drawing, size=tuple(self.table["size"][row].as_py())) if self.manifest.format == 2 else drawing

    def original_file(self, row: int) -> Path:
        """Find the file that a row was drawn from.

        Args:
            row: the number of a row.

        Returns:
            Its absolute path.

        Example:
            >>> from haidlib.datasets import build
            >>> store = build("demo-photos", "store", levels=[2, 5])
            >>> store.original_file(0).name
            '00.jpg'
        """
        if not self.has_originals:
            raise StoreError(f"{self.folder} has no raster images; import it again with --originals FOLDER")
        path = self.originals / self.path(row)
        if not path.is_file():
            raise StoreError(f"the original {path} is missing; if its folder has moved, pass originals=FOLDER")
        return path

    def original(self, row: int, size: int | None = None) -> Image.Image:
        """Read the image that a row was drawn from, and check that it has not changed.

        Args:
            row: the number of a row.
            size: the longer side in pixels. By default, the image's own.

        Returns:
            An upright Pillow image in RGB.

        Example:
            >>> from haidlib.datasets import build
            >>> store = build("demo-photos", "store", levels=[2, 5])
            >>> store.original(0).size == store[0].size
            True
        """
        return read_original(self.original_file(row), self.table["source_digest"][row].as_py(), size)

    def misread(self, most: int | None = None) -> list[str]:
        """Find the images that haidlib 0.4.0 drew turned, mirrored or too dark, if their originals are at hand.

        Args:
            most: look at no more than this many originals, chosen at random. By default, look at all.

        Returns:
            Their paths. There are none once the store has been built again.

        Example:
            >>> from haidlib.datasets import build
            >>> store = build("demo-photos", "store", levels=[2, 5])
            >>> store.misread()
            []
        """
        spans = zip(self.manifest.shards, self._firsts, self._firsts[1:], strict=False)
        unchecked = set(self.manifest.unchecked) if self.originals.is_dir() else set()
        rows = np.concatenate([np.arange(0), *(np.arange(*span) for name, *span in spans if name in unchecked)])
        found = []
        for row in (rows if most is None else np.random.default_rng(0).permutation(rows)[:most]).tolist():
            with suppress(StoreError, OSError):
                if was_misread(self.original_file(row).read_bytes()):
                    found.append(self.path(row))
        return sorted(found)

    @cached_property
    def source_digest(self) -> str:
        """A digest of the source images, with their order, splits and classes."""
        order, digest = self.rows(None), hashlib.sha256()
        for column in "split", "label", "source_digest":
            digest.update(repr(self.table[column].take(order).to_pylist()).encode())
        return digest.hexdigest()[:16]

    def digest(self, level: int | None = None) -> str:
        """Return a digest of the source images and their drawings.

        Args:
            level: count only the shapes up to this level. By default, count all.

        Returns:
            Sixteen hexadecimal digits, which change whenever an image, its split, its class or its drawing does.

        Example:
            >>> from haidlib.datasets import build
            >>> store = build("demo-photos", "store", levels=[2, 5])
            >>> store.digest(2) == store.digest(5)
            False
        """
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
        except ValueError as error:
            raise StoreError(f"{self.folder} is damaged at the drawing of {self.path(row)}: {error}") from None

    def __reduce__(self) -> tuple:
        return _reopen, (self.folder, self.originals, self.manifest.shards)

    def __repr__(self) -> str:
        return f"<Store of {len(self):,} drawings at levels {self.levels}>"


def read_original(path: Path, digest: int, size: int | None) -> Image.Image:
    """Read an image whose file must have this digest, and resize its longer side to `size`."""
    if source_digest(content := path.read_bytes()) != digest:
        raise StoreError(f"{path} has changed since it was drawn; run the build again")
    image = open_image(content)
    # The mean over each pixel's area is what the renderer takes, too.
    return image.resize(scaled(image.size, size), Image.Resampling.BOX) if size else image


def has_raster_level(store: Store) -> bool:
    """Tell whether a store's originals are at hand, and warn if their folder has gone."""
    if store.has_originals and not store.originals.is_dir():
        warn(f"the level raster is left out, because the originals are no longer in {store.originals}")
    return store.has_originals and store.originals.is_dir()


def warn_if_misread(store: Store) -> None:
    """Look at a few originals of a store that has not been checked, and warn if their drawings are wrong."""
    if found := store.misread(_SPOT_CHECKS):
        advice = f"There may be more, which `haid info {store.folder}` names. {REMEDY}"
        warn(f"{describe_misread(found)}. {advice}")


def _numbered(parts: list[pa.DictionaryArray], dtype: type, first: Sequence[str] = ()) -> tuple[list[str], np.ndarray]:
    """Return the names in a column, sorted after any that come `first`, and each row's index into them."""
    names = [*first, *sorted({name for part in parts for name in part.dictionary.to_pylist()} - set(first))]
    known = pa.array(names, pa.string())
    indices = [pc.index_in(part.dictionary, known).to_numpy().astype(dtype)[part.indices.to_numpy()] for part in parts]
    return names, np.concatenate([np.zeros(0, dtype), *indices])


def _reopen(folder: Path, originals: Path, shards: dict) -> Store:
    store = Store(folder, originals)
    if store.manifest.shards != shards:
        raise StoreError(f"{folder} has changed since it was opened")
    return store
