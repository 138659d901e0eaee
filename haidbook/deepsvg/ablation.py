"""The ablation's three shapes, its factors, and the id of a recipe, which lists the factors that it has."""

import math
from collections.abc import Collection

import numpy as np

from haidlib.vector import Graphic, read_svg
from haidlib.vector.geometry import flattened
from haidlib.vector.sketches import resampled

FACTORS = "augmentation", "classification", "loose_fit", "sampling", "dropout"
SCORED_ZOOM = 0.7  # the middle of the augmentation's range
_PEN = 'fill="none" stroke="black" stroke-linecap="round" stroke-linejoin="round"'


def recipe_id(factors: Collection[str]) -> str:
    """Return the id of the recipe with these factors, such as "augmentation+dropout" or "none"."""
    return "+".join(sorted(factors, key=FACTORS.index)) or "none"


def factors_of(recipe: str) -> list[str]:
    """Return the factors of the recipe with this id."""
    return [factor for factor in FACTORS if factor in recipe.split("+")]


def outlined(elements: str) -> Graphic:
    """Read SVG elements on a canvas of 24 units as black lines in the 256 box."""
    return read_svg(f'<svg viewBox="0 0 24 24" {_PEN}>{elements}</svg>').boxed()


def squiggle(graphic: Graphic) -> float:
    """Return the degrees by which the lines turn against their main direction of turning. A convex outline has none."""
    total = 0.0
    for path in graphic.paths:
        steps = np.diff(resampled(flattened(path), 2), axis=0) @ [1, 1j]
        turns = np.angle(steps[1:] * steps[:-1].conj(), deg=True)
        total += min(turns[turns > 0].sum(), abs(turns[turns < 0].sum()))
    return total


def three_shapes() -> dict[str, Graphic]:
    """Return the circle, the square and the star."""
    tips = [(radius, index * math.pi / 5) for index, radius in enumerate([11, 4.2] * 5)]
    star = " ".join(f"{12 + radius * math.sin(angle)},{12 - radius * math.cos(angle)}" for radius, angle in tips)
    return {
        "circle": outlined('<circle cx="12" cy="12" r="11"/>'),
        "square": outlined('<rect x="2" y="2" width="20" height="20"/>'),
        "star": outlined(f'<polygon points="{star}"/>'),
    }
