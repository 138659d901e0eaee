"""The settings that determine a drawing, besides its image."""

from collections.abc import Iterable
from dataclasses import dataclass

from .efforts import EFFORTS, Effort
from .kinds import Kind, Mode, parse_mode
from .limits import MAX_PIXELS, MAX_SHAPES, whole_number


@dataclass(frozen=True)
class Settings:
    """The arguments of `fit` that a store records, checked and in one spelling."""

    mode: list[int]
    effort: str | Effort
    seed: int
    opacity: int
    resolution: int

    @classmethod
    def parse(
        cls,
        mode: Mode = 0,
        effort: str | Effort = "fast",
        seed: int = 0,
        opacity: int | None = None,
        resolution: int = 256,
    ) -> "Settings":
        """Check the settings."""
        if not isinstance(effort, Effort) and effort not in list(EFFORTS):
            raise ValueError(f"unknown effort {effort!r}; choose from {', '.join(EFFORTS)}")
        if opacity is None:
            opacity = 0 if _effort(effort).revision.rounds else 128
        return cls(
            [int(kind) for kind in parse_mode(mode)],
            effort,
            whole_number("seed", seed, 0, 2**64 - 1),
            whole_number("opacity", opacity, 0, 255),
            whole_number("resolution", resolution, 0, MAX_PIXELS),
        )

    @property
    def search(self) -> Effort:
        """The `Effort` that `effort` names."""
        return _effort(self.effort)

    @property
    def version(self) -> int:
        """The generator's version for these settings. Raise it whenever they come to give another drawing."""
        if self.search.primitive:
            return 2 if len(self.mode) > 1 or self.mode[0] in (Kind.RECTANGLE, Kind.ELLIPSE) else 1
        return 2


def _effort(effort: str | Effort) -> Effort:
    return effort if isinstance(effort, Effort) else EFFORTS[effort]


def parse_levels(shapes: int | Iterable[int]) -> list[int]:
    """Return one or several numbers of shapes as a sorted list without repeats."""
    many = list(shapes) if isinstance(shapes, Iterable) and not isinstance(shapes, str) else [shapes]
    if not many:
        raise ValueError("name at least one number of shapes")
    return sorted({whole_number("the number of shapes", count, 0, MAX_SHAPES) for count in many})
