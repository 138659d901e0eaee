"""What a notebook plans to do, and what that will cost on this machine."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from statistics import mean
from typing import Any, NamedTuple

import torch
from torch import nn

from ..datasets.format import MANIFEST, pack
from ..datasets.layout import Sample
from ..datasets.sources import SIZES, image_folder
from ..datasets.splits import divide
from ..primitive.fit import fit
from ..primitive.images import ImageError
from .fingerprint import fingerprint
from .hardware import autocast, device, device_name
from .stores import Source, check_classes, choose

_SAMPLED = 6  # images that are drawn, to time the generator
_USUAL_SIZE = {"cifar10": (32, 32)}  # of a missing data set's images; the others are photographs


class Work(NamedTuple):
    """The network of a trial, and how often it sees each image of the data."""

    network: Callable[[], nn.Module]
    size: int
    batch_size: int
    passes: float
    trains: bool = True


class Plan(NamedTuple):
    """A notebook's stores and trials. The trials run on the images of the first source."""

    sources: Sequence[Source]
    trials: Sequence[Mapping[str, Any]] = ()
    work: Callable[[Any], Work] | None = None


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
    speeds: dict[str, tuple[float, float, float]] = {}
    seconds, memory, kept, rendered, count, ready = 0.0, 0.0, 0.0, 0.0, 0, True
    for name, plan in plans.items():
        print(f"{name}: {len(plan.trials) if plan else 'no'} trials", flush=True)
        for source in plan.sources if plan else ():
            data = stores[repr(source)] = stores.get(repr(source)) or _measure(source)
            cost = f"{data.seconds / 3600:.1f} core-hours to draw, {data.stored / 1e9:.2f} GB"
            images = f"{data.images:,} images of about {(data.pixels / 3 / max(data.images, 1)) ** 0.5:.0f} px"
            print(f"  {source.data}, mode {source.mode}, {source.effort} effort: {images}, {cost}")
            assert plan
            if problem := data.problem or _unfit(data, plan):
                print(f"  NOT READY: {problem}")
                ready = False
        for trial in plan.trials if plan else ():
            assert plan
            line, count = ", ".join(f"{key} {value}" for key, value in trial.items()), count + 1
            if plan.work:
                work, data = plan.work(trial), stores[repr(plan.sources[0])]
                key = fingerprint(work._replace(passes=0))
                step, peak, weights = speeds[key] = speeds.get(key) or _step_cost(work)
                took = step * work.passes * data.images
                seconds, memory, kept = seconds + took, max(memory, peak), kept + weights * work.trains
                rendered = max(rendered, data.pixels * work.trains)
                line += f": {took / 3600:.2f} hours"
            print(f"    {line}")
    drawing, stored = (sum(getattr(data, field) for data in stores.values()) for field in ("seconds", "stored"))
    print(f"In all, {count} trials. Estimates for {device_name()}, from short timings, if nothing is done yet:")
    print(f"  time    {drawing / 3600:,.1f} core-hours of drawing, and {seconds / 3600:,.1f} hours of trials")
    print(f"  memory  {memory / 1e9:.1f} GB for a batch and its network; images are memory-mapped if they do not fit")
    print(f"  disk    {(stored + kept) / 1e9:.1f} GB kept, and {rendered / 1e9:.1f} GB more for each running trial")
    return ready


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
        root, found, split = choose(source.data, source.classes, source.images, source.least_side)
        samples = divide(found, split, 0, {}) if split else list(found)
        files = [root / sample.path for sample in samples[:: len(samples) // _SAMPLED + 1]]
        return _drawing_cost(source, files, len(samples))._replace(samples=samples)
    except (OSError, ValueError) as error:
        if source.data not in SIZES:
            return _Data(0, 0, 0, 0, problem=str(error))
        usual = _stand_in(_USUAL_SIZE.get(source.data, (500, 375)))
        cost = _drawing_cost(source, [usual], source.images or SIZES[source.data][0])
        return cost._replace(problem=f"{error}. The figures are for its usual size")


def _drawing_cost(source: Source, images: list, count: int) -> _Data:
    """What so many images like these will cost."""
    fit(_stand_in((32, 32)), 1)  # load the kernels
    start, drawings = time.perf_counter(), []
    for image in images:
        with suppress(ImageError):  # a build leaves it out
            drawings.append(fit(image, source.levels, source.mode, source.effort))
    if not drawings:
        raise ValueError(f"none of {len(images)} sampled images of {source.data} can be read")
    seconds = (time.perf_counter() - start) / len(drawings)
    pixels, stored = mean(3 * d.size[0] * d.size[1] for d in drawings), mean(len(pack(d)) for d in drawings)
    return _Data(count, count * pixels, count * seconds, count * stored)


def _step_cost(work: Work) -> tuple[float, float, float]:
    """The seconds for one image, the bytes that a whole batch takes, and those of the weights."""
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
            with autocast(network):
                total = network(images)[0].sum()
            if work.trains:
                total.backward()
        total.item()  # waits for a GPU
    seconds = (time.perf_counter() - start) / count
    return seconds, 4 * weights + sum(saved.values()) * work.batch_size / count, weights
