"""What the names of folders mean: which are splits, and which spellings are one class."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

_WORD = r"train(?:ing)?|val(?:id|idation)?|test(?:ing)?"
_PLAIN = re.compile(rf"({_WORD})[-_ ]?(\d*|set|data|images)", re.IGNORECASE)
_WITHIN = re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[TV]))((?i:{_WORD}))(?i:set|data)?(?![a-z])")
_MOST_SPLITS = 4

Tree = Mapping[str, set[str]]  # the names of the folders with images in each top folder


def _parts(folder: str) -> tuple[str, tuple[str, str]] | None:
    """Return the one split that a name mentions, and the text before and after it."""
    found = [plain] if (plain := _PLAIN.fullmatch(folder)) else list(_WITHIN.finditer(folder))
    if len(found) != 1:
        return None
    split = next(name for name in ("train", "val", "test") if found[0][1].lower().startswith(name))
    return split, (folder[: found[0].start(1)].lower(), folder[found[0].end(1) :].lower())


def split_name(name: str) -> str:
    """Return "train", "val" or "test", whichever a name such as "validation" stands for."""
    if not (parts := _parts(str(name))):
        raise ValueError(f"{name!r} is no split; call it train, val or test")
    return parts[0]


def split_folders(root: Path, tree: Tree) -> dict[str, str]:
    """Return the split of each top folder that is one. There are none if the top folders are classes.

    Among folders of images, `train`, `bullet_train` and `test_tube` are classes. A name with a prefix or a suffix is
    a split if another split has the same ones, or if the folders beside it hold the same classes.
    """
    named = {top: parts for top in tree if (parts := _parts(top))}
    uses = Counter(affixes for _, affixes in set(named.values()))
    sure = {top for top, (_, affixes) in named.items() if _PLAIN.fullmatch(top) or uses[affixes] > 1}
    shared = set.intersection(*({_class_key(name) for name in names} for names in tree.values()))
    alike = len(tree) <= _MOST_SPLITS and len(shared) > (len(named) < len(tree))
    if not (alike or len(sure) == len(tree) or any(tree[top] for top in sure)):
        return {}
    splits = {top: split for top, (split, _) in named.items()}
    for top in (top for top in splits if not _PLAIN.fullmatch(top)):
        for other in (other for other in splits if other != top and splits[other] == splits[top]):
            raise ValueError(f"in {root}, both {top} and {other} could be the split {splits[top]}; move or rename one")
    return splits


def _class_key(name: str) -> str:
    return re.sub(r"[-_ ]+", " ", unicodedata.normalize("NFC", name.casefold())).strip()


def class_names(root: Path, tree: Tree) -> dict[str, str]:
    """Return the class of each folder in `tree`, whose first split has the spelling that is preferred.

    Names that differ only in case, separators or the encoding of accents are one class. Side by side, they are two
    if they are single letters or if several splits have both. Otherwise the user has to decide.
    """
    groups: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for top, names in tree.items():
        for name in sorted(names):
            groups[_class_key(name)][top][name] = unicodedata.normalize("NFC", name)
    classes = {}
    for key, by_split in groups.items():
        composed = {name: spelling for names in by_split.values() for name, spelling in names.items()}
        rivals = [sorted(set(names.values())) for names in by_split.values() if len(set(names.values())) > 1]
        if len(rivals) == 1 and len(key) > 1:
            both = " and ".join(rivals[0])
            raise ValueError(f"in {root}, the folders {both} may be one class or two; merge them, or rename one")
        for name in composed:
            classes[name] = name if len(composed) == 1 else composed[name if rivals else next(iter(composed))]
    return classes
