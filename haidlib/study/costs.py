"""What a notebook plans to do, and what that will cost on this machine."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from math import prod
from statistics import mean
from typing import Any, NamedTuple

import torch
from torch import nn

from ..datasets.format import MANIFEST, pack
from ..datasets.layout import Sample
from ..datasets.registry import lookup
from ..datasets.sources import image_folder
from ..datasets.splits import divide
from ..primitive.fit import fit
from ..primitive.images import ImageError
from .fingerprint import fingerprint
from .hardware import autocast, device, device_name
from .stores import Source, check_classes, choose

_SAMPLED = 6  # images that are drawn, to time the generator
_PHOTOGRAPH = 500, 375
_USUAL_SIZE = {"cifar10": (32, 32)}  # of a missing data set's images; the others are photographs


def _first_output(network: nn.Module, images: torch.Tensor) -> torch.Tensor:
    with autocast(network):
        return network(images)[0].sum()


class Work(NamedTuple):
    """The network of a trial, and how often it sees each image of the data, or each of so many other `images`."""

    network: Callable[[], nn.Module]
    size: int
    batch_size: int
    passes: float
    trains: bool = True
    images: int = 0
    loss: Callable[[nn.Module, torch.Tensor], torch.Tensor] = _first_output  # of a batch of noise


class Plan(NamedTuple):
    """A notebook's stores and trials. The trials run on the images of the first source, if there is one.

    Each of its `needs` describes some other data, or raises if that is not ready.
    """

    sources: Sequence[Source]
    trials: Sequence[Mapping[str, Any]] = ()
    work: Callable[[Any], Work] | None = None
    needs: Sequence[Callable[[], str]] = ()


class _Cost(NamedTuple):
    seconds: float
    memory: float  # bytes, as are the next two
    weights: float  # that are kept
    rendered: float = 0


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
    costs, ready = [_Cost(0, 0, 0)], True
    for name, plan in ((name, plan or Plan([])) for name, plan in plans.items()):
        print(f"{name}: {len(plan.trials)} trials", flush=True)
        for source in plan.sources:
            data = stores[repr(source)] = stores.get(repr(source)) or _measure(source)
            ready &= _report_store(source, data, plan)
        ready &= all(list(map(_report_need, plan.needs)))
        for trial in plan.trials:
            line = ", ".join(f"{key} {value}" for key, value in trial.items())
            if plan.work:
                work, data = plan.work(trial), stores[repr(plan.sources[0])] if plan.sources else _Data(0, 0, 0, 0)
                key = fingerprint(work._replace(passes=0))
                step = steps[key] = steps.get(key) or _step_cost(work)
                seconds = step.seconds * work.passes * (work.images or data.images)
                rendered = (work.images * 3 * prod(_PHOTOGRAPH) or data.pixels) * bool(plan.sources)
                costs.append(step._replace(seconds=seconds, rendered=rendered * work.trains))
                line += f": {seconds / 3600:.2f} hours"
            print(f"    {line}")
    times, memory, weights, buffers = zip(*costs, strict=True)
    drawing, stored = (sum(getattr(data, field) for data in stores.values()) for field in ("seconds", "stored"))
    print(f"Estimates for {device_name()}, from short timings, if nothing is done yet:")
    print(f"  time    {drawing / 3600:,.1f} core-hours of drawing, and {sum(times) / 3600:,.1f} hours of networks")
    print(f"  memory  {max(memory) / 1e9:.1f} GB for a batch and its network")
    print(f"  disk    {(stored + sum(weights)) / 1e9:.1f} GB kept, and {max(buffers) / 1e9:.1f} GB for a running trial")
    return ready


def _report_need(need: Callable[[], str]) -> bool:
    try:
        print(f"  {need()}")
    except (OSError, ValueError) as error:
        print(f"  NOT READY: {error}")
        return False
    return True


def _report_store(source: Source, data: _Data, plan: Plan) -> bool:
    side = (data.pixels / 3 / max(data.images, 1)) ** 0.5
    cost = f"{data.seconds / 3600:.1f} core-hours to draw, {data.stored / 1e9:.2f} GB"
    print(
        f"  {source.data}, mode {source.mode}, {source.effort}: {data.images:,} images of about {side:.0f} px, {cost}"
    )
    if problem := data.problem or _unfit(data, plan):
        print(f"  NOT READY: {problem}")
    elif plan.work and side < 0.9 * (size := plan.work(plan.trials[0]).size):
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


@cache
def _stand_in(size: tuple[int, int]) -> Any:
    import skimage.data
    from PIL import Image

    return Image.fromarray(skimage.data.astronaut()).resize(size)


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
        usual = _stand_in(_USUAL_SIZE.get(source.data, _PHOTOGRAPH))
        cost = _drawing_cost(source, [usual], source.images or size[0])
        return cost._replace(problem=f"{error}. The figures are for its usual size")


def _drawing_cost(source: Source, images: list, count: int) -> _Data:
    """What so many images like these will cost."""
    fit(_stand_in((32, 32)), 1)  # load the kernels
    start, drawings = time.perf_counter(), []
    for image in images:
        with suppress(ImageError):  # a build leaves it out
            drawings.append(fit(image, source.levels, source.mode, source.effort, resolution=source.resolution))
    if not drawings:
        raise ValueError(f"none of {len(images)} sampled images of {source.data} can be read")
    seconds = (time.perf_counter() - start) / len(drawings)
    pixels, stored = mean(3 * d.size[0] * d.size[1] for d in drawings), mean(len(pack(d)) for d in drawings)
    return _Data(count, count * pixels, count * seconds, count * stored)


def _step_cost(work: Work) -> _Cost:
    """The seconds for one image, and the memory for a whole batch."""
    network = work.network().to(device(), memory_format=torch.channels_last)  # type: ignore[call-overload]
    count = max(2, min(work.batch_size, 64 if torch.cuda.is_available() else 400_000 // work.size**2))
    images = torch.rand(count, work.size, work.size, 3, device=device()).permute(0, 3, 1, 2)
    weights, saved = 4 * sum(map(torch.numel, network.parameters())), {}

    def note(tensor: torch.Tensor) -> torch.Tensor:
        if tensor.shape[:1] == (count,):
            saved[tensor.data_ptr()] = tensor.nbytes
        return tensor

    for _ in range(3):  # the last is timed
        saved.clear()
        start = time.perf_counter()
        with torch.set_grad_enabled(work.trains), torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
            total = work.loss(network, images)
            if work.trains:
                total.backward()
        total.item()  # waits for a GPU
    seconds = (time.perf_counter() - start) / count
    return _Cost(seconds, 4 * weights + sum(saved.values()) * work.batch_size / count, weights * work.trains)
