"""A short training of each network that the notebooks plan, to show that a device works and how well it is fed."""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import torch

from ..identity.fingerprint import fingerprint
from ..study.costs import Plan, Work, example_inputs
from ..study.training import train


def report_speeds(plans: Mapping[str, Plan | None], batches: int) -> None:
    """Print the images a second of each network with its augmentation, and on a constant batch."""
    print(f"{'network':<44}{'size':>6}{'batch':>7}{'images/s':>10}{'constant':>10}", flush=True)
    for name, work in _distinct_trainings(plans):
        data, transform, loss = example_inputs(work, batches * work.batch_size)
        fed = f"{_speed(work, data, transform, loss):,.0f}" if transform else "-"
        constant = _speed(work, data, transform and _repeating(transform), loss)
        print(f"{name:<44}{work.size:>6}{work.batch_size:>7}{fed:>10}{constant:>10,.0f}", flush=True)


def _distinct_trainings(plans: Mapping[str, Plan | None]) -> Iterator[tuple[str, Work]]:
    seen = set()
    for name, plan in plans.items():
        for trial, work in ((trial, plan.work(trial)) for trial in plan.trials) if plan and plan.work else ():
            if work.trains and (key := fingerprint(work._replace(passes=0, images=0))) not in seen:
                seen.add(key)
                yield f"{name} {trial.get('model', '')}", work


def _speed(work: Work, data: Any, transform: Callable | None, loss: Callable) -> float:
    """Return the images a second in a second epoch. The first warms up."""
    ends: list[float] = []
    adamw = partial(torch.optim.AdamW, lr=1e-5, fused=True)
    settings: dict[str, Any] = {"epochs": 2, "batch_size": work.batch_size, "loss": loss, "fixed_shapes": True}
    train(work.network(), data, transform, adamw, on_epoch=lambda _: ends.append(time.perf_counter()), **settings)
    return len(data) / (ends[1] - ends[0])


def _repeating(transform: Callable) -> Callable:
    """Return a transform that repeats its first result for each size of batch."""
    results: dict[int, Any] = {}

    def repeat(images: Any, *targets: Any) -> Any:
        if len(images) not in results:
            results[len(images)] = transform(images, *targets)
        return results[len(images)]

    return repeat
