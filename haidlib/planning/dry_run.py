"""Estimating what the notebooks' plans will cost on this machine, without running them."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import prod
from statistics import mean
from typing import NamedTuple

import torch

from ..datasets.format import MANIFEST, pack
from ..datasets.layout import Sample
from ..datasets.registry import lookup
from ..datasets.sources import image_folder
from ..datasets.splits import divide
from ..identity.fingerprint import fingerprint
from ..primitive.fit import fit
from ..primitive.images import ImageError
from ..study.costs import PHOTOGRAPH, Plan, Work, example_image, example_inputs
from ..study.cpu_training import small_maps_as_products
from ..study.gpu_memory import step_memory
from ..study.hardware import device, device_name
from ..study.stores import Source, check_classes, choose
from ..units import duration

_SAMPLED = 6  # images that are drawn, to time the generator
_USUAL_SIZE = {"cifar10": (32, 32)}  # of a missing data set's images; the others are photographs


class _Cost(NamedTuple):
    seconds: float
    memory: float  # bytes, as are the rest
    weights: float  # that are kept
    rendered: float = 0  # the training images
    held_out: float = 0  # the validation and test images at each level


class _Data(NamedTuple):
    images: int
    pixels: float  # bytes, for all
    seconds: float  # to draw all
    stored: float  # bytes
    samples: Sequence[Sample] = ()
    has_originals: bool = True
    problem: str | None = None


def report(plans: Mapping[str, Plan | None]) -> bool:
    """Print every store and trial with its estimated cost, and say whether all data is at hand."""
    stores: dict[str, _Data] = {}
    steps: dict[str, _Cost] = {}
    costs: list[_Cost] = []
    ready, unknown = True, []
    for name, plan in plans.items():
        if plan is None:
            print(f"{name}: it has no plan, so its cost is not estimated")
            unknown.append(name)
            continue
        print(f"{name}: {len(plan.trials)} trials", flush=True)
        for source in plan.sources:
            data = stores[repr(source)] = stores.get(repr(source)) or _measure(source)
            ready &= _report_store(source, data, plan)
        ready &= all(list(map(_report_need, plan.needs)))
        for trial in plan.trials:
            line = ", ".join(f"{key} {getattr(value, '__name__', value)}" for key, value in trial.items())
            if plan.work:
                costs.append(_trial_cost(plan.work(trial), plan.sources, stores, steps))
                line += f": {duration(costs[-1].seconds)}"
            print(f"    {line}")
        if plan.trials and not plan.work:
            unknown.append(f"the trials of {name}")
    if stores or costs:
        _report_totals(list(stores.values()), costs, unknown)
    return ready


def _trial_cost(work: Work, sources: Sequence[Source], stores: dict[str, _Data], steps: dict[str, _Cost]) -> _Cost:
    """Scale the cost of one step to a trial. `steps` remembers each network's, so that it is timed once."""
    data = stores[repr(sources[0])] if sources else None
    side = round((data.pixels / 3 / data.images) ** 0.5) if data and data.images and not work.images else 0
    key = fingerprint([work._replace(passes=0), side])
    step = steps[key] = steps.get(key) or _step_cost(work, (side, side) if side else PHOTOGRAPH)
    seconds = step.seconds * work.passes * (work.images or (data.images if data else 0))
    rendered = (work.images * 3 * prod(PHOTOGRAPH) or data.pixels) if data and work.trains else 0
    held_out = 0.2 * data.images * (len(sources[0].levels) + 2) if data and rendered and not work.images else 0
    return step._replace(seconds=seconds, rendered=rendered, held_out=held_out * 3 * work.size**2)


def _report_totals(stores: list[_Data], costs: list[_Cost], unknown: list[str]) -> None:
    times = [f"{duration(sum(data.seconds for data in stores))} of drawing on one core"] if stores else []
    times += [f"{duration(sum(cost.seconds for cost in costs))} of networks"] if costs else []
    kept = sum(data.stored for data in stores) + sum(cost.weights for cost in costs)
    rendered = max((cost.rendered + cost.held_out for cost in costs), default=0)
    print(f"Estimates for {device_name()}, from short timings, if nothing is done yet:")
    print(f"  time    {', and '.join(times)}")
    if costs:
        step, whole = max(cost.memory for cost in costs), max(cost.memory + cost.rendered for cost in costs)
        print(f"  memory  {step / 1e9:.1f} GB for a batch and its network, and {whole / 1e9:.1f} GB with all images")
    print(f"  disk    {kept / 1e9:.1f} GB kept, and {rendered / 1e9:.1f} GB for a running trial")
    if unknown:
        print(f"  These figures leave out {', '.join(unknown)}.")


def _report_need(need: Callable[[], str]) -> bool:
    try:
        print(f"  {need()}")
    except (OSError, ValueError) as error:
        print(f"  NOT READY: {error}")
        return False
    return True


def _report_store(source: Source, data: _Data, plan: Plan) -> bool:
    side = (data.pixels / 3 / max(data.images, 1)) ** 0.5
    cost = f"{duration(data.seconds)} to draw on one core, {data.stored / 1e9:.2f} GB"
    print(
        f"  {source.data}, mode {source.mode}, {source.effort}: {data.images:,} images of about {side:.0f} px, {cost}"
    )
    if problem := data.problem or _unfit(data, plan):
        print(f"  NOT READY: {problem}")
    elif plan.work and plan.trials and side < 0.9 * (size := plan.work(plan.trials[0]).size):
        print(f"  NOTE: these images hold less detail than the network's {size} px could show")
    return not problem


def _unfit(data: _Data, plan: Plan) -> str | None:
    """Why the plan cannot run on this data. Only training can do without the originals."""
    trains = {plan.work(trial).trains for trial in plan.trials} if plan.work else {False}
    if False in trains and not data.has_originals:
        return "the store has no raster images; import it again with --originals FOLDER"
    try:
        if True in trains:
            check_classes(data.samples)
    except ValueError as error:
        return str(error)
    return None


def _measure(source: Source) -> _Data:
    try:
        if (image_folder(source.data) / MANIFEST).exists():
            store = source.store()
            samples, (width, height) = store.samples(store.rows(None)), store.drawing(0, 0).size
            return _Data(len(samples), 3 * width * height * len(samples), 0, 0, samples, store.has_originals)
        root, found, split, *_ = choose(source.data, source.classes, source.images, source.least_side)
        samples = divide(found, split, 0, {}) if split else list(found)
        files = [root / sample.path for sample in samples[:: len(samples) // _SAMPLED + 1]]
        return _drawing_cost(source, files, len(samples))._replace(samples=samples)
    except (OSError, ValueError) as error:
        if not (size := lookup(source.data).size):
            return _Data(0, 0, 0, 0, problem=str(error))
        usual = example_image(_USUAL_SIZE.get(source.data, PHOTOGRAPH))
        cost = _drawing_cost(source, [usual], source.images or size[0])
        return cost._replace(problem=f"{error}. The figures are for its usual size")


def _drawing_cost(source: Source, images: list, count: int) -> _Data:
    """What so many images like these will cost."""
    fit(example_image((32, 32)), 1)  # load the kernels
    start, drawings = time.perf_counter(), []
    for image in images:
        with suppress(ImageError):  # a build leaves it out
            drawings.append(fit(image, source.levels, source.mode, source.effort, resolution=source.resolution))
    if not drawings:
        raise ValueError(f"none of {len(images)} sampled images of {source.data} can be read")
    seconds = (time.perf_counter() - start) / len(drawings)
    pixels, stored = mean(3 * d.size[0] * d.size[1] for d in drawings), mean(len(pack(d)) for d in drawings)
    return _Data(count, count * pixels, count * seconds, count * stored)


def _step_cost(work: Work, image_size: tuple[int, int]) -> _Cost:
    """The seconds for one image, with its augmentation, and the memory for a whole batch."""
    network = work.network().to(device(), memory_format=torch.channels_last)  # type: ignore[call-overload]
    count = max(2, min(work.batch_size, 64 if torch.cuda.is_available() else 400_000 // work.size**2))
    data, transform, loss = example_inputs(work, count, image_size)
    loss_at = partial(loss, network, data, transform)
    with torch.set_grad_enabled(work.trains):
        for _ in range(3):  # the last is timed
            start = time.perf_counter()
            with small_maps_as_products(network):
                total = loss_at(torch.arange(count))
            if work.trains:
                total.backward()
            total.item()  # waits for a GPU
        seconds, memory = (time.perf_counter() - start) / count, step_memory(network, loss_at, work.batch_size)
    return _Cost(seconds, memory, 4 * sum(map(torch.numel, network.parameters())) * work.trains)
