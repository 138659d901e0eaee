"""The ablation's three shapes, its factors, and the id of a recipe, which lists the factors that it has."""

import math
from collections.abc import Collection

from haidlib.vector import Graphic, read_svg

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


def three_shapes() -> dict[str, Graphic]:
    """Return the circle, the square and the star."""
    tips = [(radius, index * math.pi / 5) for index, radius in enumerate([11, 4.2] * 5)]
    star = " ".join(f"{12 + radius * math.sin(angle)},{12 - radius * math.cos(angle)}" for radius, angle in tips)
    return {
        "circle": outlined('<circle cx="12" cy="12" r="11"/>'),
        "square": outlined('<rect x="2" y="2" width="20" height="20"/>'),
        "star": outlined(f'<polygon points="{star}"/>'),
    }
