"""Seeded choices of images. They never depend on the order in which files are listed."""

import hashlib
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any

from ..primitive.limits import whole_number
from .layout import Sample

Shares = str | Sequence[int]
_EXTENSION = re.compile(r"\.[A-Za-z]\w*$")


def split_settings(split: Shares | None, seed: int = 0) -> dict[str, Any]:
    """What a store records of a split such as "8:1:1" or (9, 1)."""
    if split is None:
        if seed:
            raise ValueError("a seed for the split needs a split, such as 8:1:1")
        return {}
    text = split if isinstance(split, str) else ":".join(map(str, split))
    if not re.fullmatch(r"0*[1-9]\d*(:0*[1-9]\d*){1,2}", text.replace(" ", "")):
        raise ValueError(f"a split is train:test or train:val:test in whole numbers above 0, like 8:1:1, not {text!r}")
    return {"split": list(map(int, text.split(":"))), "split_seed": whole_number("the split's seed", seed, 0, 2**64)}


def hash_key(purpose: str, seed: int, name: str) -> bytes:
    """Return a key that sorts names into a seeded random order, however a file system encodes their accents."""
    return hashlib.sha256(os.fsencode(unicodedata.normalize("NFC", f"{purpose}/{seed}/{name}"))).digest()


def image_hash_key(purpose: str, seed: int, sample: Sample) -> tuple[bytes, str]:
    """Return the `hash_key` of an image's class and its name without the extension."""
    stem = _EXTENSION.sub("", sample.path.rpartition("/")[2])
    return hash_key(purpose, seed, f"{sample.label}/{stem}"), sample.path


def _shuffled_classes(samples: Iterable[Sample], purpose: str, seed: int) -> Iterable[list[Sample]]:
    classes = defaultdict(list)
    for sample in samples:
        classes[sample.label].append(sample)
    return (sorted(members, key=partial(image_hash_key, purpose, seed)) for members in classes.values())


def divide(samples: Iterable[Sample], shares: Sequence[int], seed: int, kept: Mapping[str, str]) -> list[Sample]:
    """Pool the images, and split each class. Those in `kept` stay in their split, and the others fill the gaps."""
    held_out = dict(zip(("test", "val"), reversed(shares[1:]), strict=False))
    divided = []
    for members in _shuffled_classes(samples, "split", seed):
        taken = Counter(kept.get(sample.path) for sample in members)
        least = int(len(members) >= len(shares))
        sizes = {name: max(least, round(len(members) * share / sum(shares))) for name, share in held_out.items()}
        vacant = (name for name, size in sizes.items() for _ in range(size - taken[name]))
        divided += [sample._replace(split=kept.get(sample.path) or next(vacant, "train")) for sample in members]
    return sorted(divided)


def divide_with_copies(
    samples: Sequence[Sample], digests: Mapping[str, int], shares: Sequence[int], seed: int, kept: Mapping[str, str]
) -> list[Sample]:
    """`divide` the distinct images, and give each copy that is not in `kept` the split of its original.

    Paths with the same digest are copies. Their original is one that has a split, or else the shortest path.
    """
    originals: dict[int | str, Sample] = {}
    if any(sample.path not in kept for sample in samples):
        for sample in sorted(samples, key=lambda one: (one.path not in kept, len(one.path), one.path)):
            originals.setdefault(digests.get(sample.path, sample.path), sample)
    chosen = {digests.get(path, path): split for path, split, _ in divide(originals.values(), shares, seed, kept)}
    return [
        Sample(path, kept.get(path) or chosen[digests.get(path, path)], label) for path, _, label in sorted(samples)
    ]


def check_share(share: float) -> None:
    """Refuse what is not a share."""
    if isinstance(share, bool) or not isinstance(share, Real) or not 0 < share <= 1:
        raise ValueError(f"share must be above 0 and at most 1, such as 0.2 for 20%, not {share!r}")


def subset(samples: Iterable[Sample], share: float, seed: int) -> set[Sample]:
    """A share of each class, and at least one image of it. With one seed, a smaller share lies within a larger."""
    check_share(share)
    classes = _shuffled_classes(samples, "subset", whole_number("seed", seed, 0, 2**64))
    return {sample for members in classes for sample in members[: max(1, round(share * len(members)))]}
