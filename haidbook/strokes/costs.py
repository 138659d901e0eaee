"""What the sketch chapter plans to do, for a dry run."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from torch import Tensor, nn

from haidlib.study.costs import Plan, Work

from .doodles import TEST_SHARE, read_sketches

_WORDS = 345  # in Quick, Draw!


def _on_one_channel(network: nn.Module, images: Tensor) -> Tensor:
    return network(images[:, :1]).sum()


def make_plan(
    data: str,
    per_file: int,
    trials: Sequence[Mapping[str, Any]],
    model: Callable[[int], nn.Module],
    size: int,
    batch_size: int,
    epochs: int,
) -> Plan:
    """Return the plan. If the data is missing, its figures are for all the words of Quick, Draw!"""

    @cache
    def count() -> int:
        return len(read_sketches(data, per_file)[0])

    def work(trial: Mapping[str, Any]) -> Work:
        sketches = _WORDS * per_file
        with suppress(OSError, ValueError):
            sketches = count()
        passes = (1 - TEST_SHARE) * epochs
        return Work(partial(model, _WORDS), size, batch_size, passes, images=sketches, loss=_on_one_channel)

    return Plan([], trials, work, [lambda: f"{data}: {count():,} raw sketches"])
