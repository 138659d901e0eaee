"""Drawing a class with no photograph: random search on a few shapes, scored by classifiers."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from haidlib.primitive.drawing import Drawing
from haidlib.primitive.kinds import PER_DEGREE, SHAPE, Kind
from haidlib.primitive.limits import whole_number
from haidlib.study.hardware import device

SIDE = 1024  # units of the canvas
_KINDS = np.array([Kind.ROTATED_ELLIPSE, Kind.TRIANGLE, Kind.STROKE, Kind.STROKE])
# A shape is six numbers: x and y of its centre, its turn, half length, half width and bend. Lengths are of the canvas.
_LEAST, _MOST = np.array([[0.08, 0.08, -np.inf, 0.02, 0.012, -0.5], [0.92, 0.92, np.inf, 0.42, 0.35, 0.5]])
_STRIDE = np.array([1, 1, 5, 1, 0.7, 1.5])  # of each, for a step of the search
_INK_STRIDE = 3
_PEN = 0.25  # a stroke is so much thinner than another shape

# White strokes around the paper hide what a view would show beyond its edge.
_FRAME = [
    [0.5 + 0.75 * x, 0.5 + 0.75 * y, np.pi / 2 * x, 1, 0.25 / _PEN, 0] for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))
]


class Search(NamedTuple):
    """The size of a print, and the effort spent on it."""

    shapes: int = 20
    inks: int = 3
    steps: int = 700
    pairs: int = 8  # of candidates, for each network in each step
    size: int = 160  # pixels at which the networks see them
    spread: float = 0.03  # of the candidates around the drawing, as a share of the canvas
    rate: float = 0.02  # of the drawing's first steps, likewise


class View(NamedTuple):
    """How a photograph shows a print."""

    turn: float = 0
    zoom: float = 1
    shift: complex = 0
    light: Sequence[float] = (1, 1, 1)  # in red, green and blue
    shade: Sequence[float] = (0, 0)  # the light's change across the print, and down it
    haze: float = 0


def random_view(rng: np.random.Generator) -> View:
    """Return a view turned by up to 10 degrees, scaled by 15% and shifted by 6%, in a tinted and uneven light."""
    turn, zoom, x, y, across, down = rng.uniform(-1, 1, 6)
    light = rng.uniform(0.8, 0.95) + rng.uniform(-0.05, 0.05, 3)
    shade, haze = (0.1 * across, 0.1 * down), rng.uniform(0, 25)
    return View(np.radians(10) * turn, 1 + 0.15 * zoom, 0.06 * complex(x, y), light.tolist(), shade, haze)


def random_print(search: Search, rng: np.random.Generator) -> np.ndarray:
    """Return a random print's parameters: those of its shapes, and then red, green and blue of each ink."""
    count = whole_number("shapes", search.shapes, 1, 1000)
    shapes = rng.uniform([0.25, 0.25, 0, 0.05, 0.03, -0.15], [0.75, 0.75, 2 * np.pi, 0.25, 0.12, 0.15], (count, 6))
    return np.concatenate([shapes.ravel(), rng.uniform(0, 1, 3 * whole_number("inks", search.inks, 1, count))])


def as_drawings(prints: np.ndarray, search: Search, views: Sequence[View] | None = None) -> list[Drawing]:
    """Turn rows of parameters into drawings on white paper, each placed as in its view. The inks follow in turn."""
    count, frame = search.shapes, np.reshape(_FRAME if views else [], (1, -1, 6))
    views = views or [View()] * len(prints)
    numbers = np.hstack([prints[:, : 6 * count].reshape(-1, count, 6), frame.repeat(len(prints), 0)])
    x, y, angle, length, width, bend = numbers.transpose(2, 0, 1)
    turn, zoom, shift = (np.array(column)[:, None] for column in zip(*(view[:3] for view in views), strict=True))
    centre = SIDE * (0.5 + 0.5j + shift + zoom * np.exp(1j * turn) * (x - 0.5 + 1j * (y - 0.5)))
    along, length, width, bend = np.exp(1j * (angle + turn)), *(SIDE * zoom * one for one in (length, width, bend))
    kinds, nothing = np.append(np.resize(_KINDS, count), np.full(frame.shape[1], Kind.STROKE)), np.zeros_like(x)

    def corners(*offsets: np.ndarray) -> list[np.ndarray]:
        return [part(centre + along * offset) for offset in offsets for part in (np.real, np.imag)]

    geometries = {
        Kind.ROTATED_ELLIPSE: [*corners(nothing), length, width, np.angle(along, True) * PER_DEGREE, *[nothing] * 2],
        Kind.TRIANGLE: [*corners(-length - 1j * width, bend + 1j * width, length - 1j * width), nothing],
        Kind.STROKE: [*corners(-length - 0.5j * bend, 1.5j * bend, length - 0.5j * bend), 2 * _PEN * width],
    }
    shapes = np.zeros(x.shape, SHAPE)
    for kind, columns in geometries.items():
        shapes["geometry"][:, kinds == kind, :7] = np.stack(columns, 2)[:, kinds == kind].round()
    inks = (255 * prints[:, 6 * count :]).round().reshape(len(prints), -1, 3)
    shapes["kind"], shapes["opacity"], shapes["colour"] = kinds, 255, 255
    shapes["colour"][:, :count] = inks[:, np.arange(count) * search.inks // count]
    return [Drawing(row, (255, 255, 255), (SIDE, SIDE), (SIDE, SIDE)) for row in shapes]


def photographed(prints: np.ndarray, search: Search, views: Sequence[View]) -> Tensor:
    """Render each print in its view, as a batch of images with values from 0 to 255."""
    pixels = np.stack([drawing.render(search.size) for drawing in as_drawings(prints, search, views)])
    light, shade, haze = (
        torch.tensor(one, dtype=torch.float32, device=device()) for one in list(zip(*views, strict=True))[3:]
    )
    ramp = shade[:, :, None] * torch.linspace(-0.5, 0.5, search.size, device=device())
    rows = torch.from_numpy(pixels).to(device()).flatten(2).float()  # three colours are too few for vector instructions
    across = ((1 + ramp[:, 0, :, None]) * light[:, None]).flatten(1)
    rows.mul_(across[:, None]).mul_(1 + ramp[:, 1, :, None]).add_(haze[:, None, None]).clamp_(max=255)
    return rows.unflatten(2, (-1, 3)).permute(0, 3, 1, 2)


class Found(NamedTuple):
    """A search's first and last drawing, its mean score at each step, and the share of its time in the networks."""

    start: np.ndarray
    end: np.ndarray
    scores: np.ndarray
    in_networks: float


def improve(networks: Sequence[Callable[[Tensor], Tensor]], target: int, search: Search, seed: int) -> Found:
    """Raise the networks' mean log probability of a class, over random views.

    The candidates come in opposite pairs, which share a view and a network. Each pair votes for its better side by the
    difference in score, as in Mania, Guy and Recht's random search, and Adam follows the votes.
    """
    rng = np.random.default_rng([seed, target])
    start = random_print(search, rng)
    stride, least, most = (
        np.concatenate([np.tile(shape, search.shapes), np.full(3 * search.inks, ink)])
        for shape, ink in ((_STRIDE, _INK_STRIDE), (_LEAST, 0), (_MOST, 1))
    )
    position = torch.from_numpy(start / stride)
    adam, scores = torch.optim.Adam([position], betas=(0.8, 0.98), maximize=True), []
    as_drawings(start[None], search)[0].render(8)  # load the kernels
    in_networks, began = 0.0, time.perf_counter()
    for step in range(whole_number("steps", search.steps, 1, 10**7)):
        left, votes, seen = 1 - step / search.steps, np.zeros(len(start)), []
        for network in networks:
            noise = rng.standard_normal((whole_number("pairs", search.pairs, 2, 1000), len(start)))
            moves = search.spread * (0.4 + 0.6 * left) * np.concatenate([noise, -noise])
            views = [random_view(rng) for _ in noise]
            images = photographed((stride * (position.numpy() + moves)).clip(least, most), search, views * 2)
            asked = time.perf_counter()
            ahead, behind = network(images)[:, target].cpu().numpy().reshape(2, -1)
            in_networks += time.perf_counter() - asked
            votes += (ahead - behind) @ noise / (np.linalg.norm(ahead - behind) + 1e-9)
            seen += [ahead, behind]
        position.grad, adam.param_groups[0]["lr"] = torch.from_numpy(votes), search.rate * left
        adam.step()
        position.clamp_(torch.from_numpy(least / stride), torch.from_numpy(most / stride))
        scores.append(np.mean(seen))
    return Found(start, stride * position.numpy(), np.array(scores), in_networks / (time.perf_counter() - began))
