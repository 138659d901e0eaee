"""The gallery's figures."""

from collections.abc import Mapping, Sequence

import numpy as np

from haidlib import Drawing

from .shared import pictures
from .shared.tables import level_name


def show_levels(drawings: Mapping[str, Drawing], images: Mapping[str, np.ndarray], levels: Sequence[int]) -> None:
    """Show each image's drawing at each level, beside the image."""
    rows = {name: [*(drawings[name][:level].render(320) for level in levels), images[name]] for name in images}
    columns = [*map(level_name, levels), "original"]
    source = f"the pictures {', '.join(images)}"
    pictures.show_pictures(rows, columns, "Colour and layout come first, and texture last", source)


def show_modes(drawings: Mapping[str, Drawing], picture: str) -> None:
    """Show one picture's drawing in each mode. The modes come in the order of their numbers."""
    rendered = {f"{number}: {mode}": drawing.render(400) for number, (mode, drawing) in enumerate(drawings.items())}
    shapes = len(next(iter(drawings.values())))
    pictures.show_captioned(rendered, f"{level_name(shapes)} in each mode", f"the picture {picture}")
