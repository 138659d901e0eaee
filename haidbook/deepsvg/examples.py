"""The icons whose reconstructions the chapter shows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from haidlib.vector import read_svg

from .ablation import outlined
from .icons import Icons, Stack, prepared, stacked

_OURS = {
    "house": '<path d="M4 11L12 4l8 7v9H4z"/><path d="M10 20v-5h4v5"/>',
    "envelope": '<rect x="3" y="6" width="18" height="12"/><path d="M3 6l9 7 9-7"/>',
    "lens": '<circle cx="10" cy="10" r="6"/><path d="M14.5 14.5L21 21"/>',
    "arrow": '<path d="M4 18L19 6"/><path d="M11 5l8 1-1 8"/>',
    "face": '<circle cx="12" cy="12" r="9"/><path d="M9 8v3M15 8v3M7 14c2 4 8 4 10 0"/>',
    "boat": '<path d="M3 16h18l-4 4H7z"/><path d="M11 16V3c5 2 7 6 7 10h-7"/>',
}
_OUR_PATHS, _OUR_COMMANDS = 4, 6  # the most that one of ours needs


def choose_examples(files: Sequence[str], icons: Icons, paths: int, commands: int) -> tuple[list[str], Stack]:
    """Return the names and the tensors of the icons in these files or, without files, of six outlines of our own.

    If ours are too large for the tensors, or the data is mostly filled, three training and three test icons are taken.
    """
    if len(files) == 1:
        raise ValueError("the animation takes two examples")
    if files:
        return [Path(file).name for file in files], stacked(prepared(read_svg(file), paths, commands) for file in files)
    test = icons.part("test")
    is_filled = (test.fill[test.visibility] > 0).mean() > 0.5
    if is_filled or paths < _OUR_PATHS or commands < _OUR_COMMANDS:
        indices = [index for split in ("train", "test") for index in np.flatnonzero(icons.splits == split)[:3]]
        return [f"{icons.names[index]}\n({icons.splits[index]})" for index in indices], icons.stack.chosen(indices)
    return list(_OURS), stacked(prepared(outlined(elements), paths, commands) for elements in _OURS.values())
