"""Masks, boxes and attention maps, painted over their images."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
import torch
from PIL import Image, ImageDraw, ImageFont
from torch import nn
from torchvision.transforms.v2.functional import pil_to_tensor

from haidlib.datasets.demo import portraits
from haidlib.datasets.voc import CLASSES, IGNORE
from haidlib.study.hardware import device
from haidlib.study.intervals import ordered
from haidlib.study.provenance import data_name

from ..shared.pictures import pictures_as_jpeg, show_pictures
from ..shared.tables import level_name
from .scenes import Split, Target, reduced
from .training import Recipe, trained

Painter = Callable[[nn.Module, Recipe, Image.Image], Image.Image]
_COLOURS = (255 * matplotlib.colormaps["tab20"](np.arange(-1, 20) % 20)[:, :3]).astype(np.uint8)
_COLOURS[15:17] = (60, 200, 255), (160, 255, 60)  # in place of two greys, which would pass for background


def pixels(image: Image.Image, shorter: int, longer: int | None = None) -> torch.Tensor:
    """Return an image as a network gets it in testing."""
    return pil_to_tensor(reduced(image, shorter, longer)).to(device())


def _write(image: Image.Image, corner: Sequence[float], text: str, label: int) -> None:
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(image.width / 12)
    width, height = font.getbbox(text)[2:]
    x, y = max(0, min(corner[0], image.width - width)), max(0, min(corner[1], image.height - height))
    draw.rectangle((x, y, x + width, y + height), tuple(_COLOURS[label]))
    draw.text((x, y), text, "black", font)


def with_mask(image: Image.Image, mask: torch.Tensor) -> Image.Image:
    """Paint each class in its colour, name the three largest, and darken the background."""
    labels = mask.masked_fill(mask == IGNORE, 0).numpy()
    paint = _COLOURS[labels] * (labels > 0)[..., None]
    painted, counts = Image.blend(image, Image.fromarray(paint), 0.6), np.bincount(labels.ravel())[1:]
    for line, label in enumerate(1 + np.argsort(-counts)[: min(3, np.count_nonzero(counts))]):
        _write(painted, (0, line * image.width / 11), CLASSES[label], label)
    return painted


def with_boxes(image: Image.Image, objects: Target, scale: float = 1) -> Image.Image:
    """Draw each box with its class. Boxes with scores are listed in the image's corner, the best first."""
    painted = image.copy()
    for index, label in reversed(list(enumerate(objects["labels"].tolist()))):
        box = (scale * objects["boxes"][index]).tolist()
        ImageDraw.Draw(painted).rectangle(box, None, tuple(_COLOURS[label]), max(1, image.width // 80))
        score = f" {objects['scores'][index]:.2f}" if "scores" in objects else ""
        corner = (box[0], box[1]) if not score else (0, index * image.width / 11)  # predicted boxes often coincide
        _write(painted, corner, CLASSES[label] + score, label)
    return painted


def with_attention(image: Image.Image, attention: np.ndarray) -> Image.Image:
    """Paint a map of values from 0 to 1 in colours from black to yellow."""
    heat = Image.fromarray(matplotlib.colormaps["inferno"](attention, bytes=True)[..., :3])
    return Image.blend(image, heat.resize(image.size, Image.Resampling.BILINEAR), 0.6)


def show_annotations(split: Split) -> None:
    """Show a few of a split's images with their true masks or boxes."""
    dataset = split.read()
    indices = sorted({quarter * len(dataset) // 4 for quarter in range(4)})
    paint = with_mask if split.task == "masks" else with_boxes
    images = {split.name: [paint(*dataset[index]) for index in indices]}
    title = f"Photographs with their true {split.task}"
    show_pictures(images, [f"image {index:,}" for index in indices], title, data_name(split.data))


def draw_predictions(calls: Sequence[Mapping[str, Any]], rows: pd.DataFrame, paint: Painter, title: str) -> bytes:
    """Return a figure of what the first model's networks, with the first seed, make of three photographs.

    `calls` are the trials that gave the `rows`. The photographs are scikit-image's, which a recorded run may keep.
    """
    model, seed, recipe = (calls[0][name] for name in ("model", "seed", "recipe"))
    networks = {
        call["level"]: trained(recipe, model, trial)
        for call, trial in zip(calls, rows["trial"], strict=True)
        if (call["model"], call["seed"]) == (model, seed)
    }
    levels = ordered(networks)
    pictures = {
        name: [image, *(paint(networks[level], recipe, image) for level in levels)]
        for name, image in portraits().items()
    }
    return pictures_as_jpeg(pictures, ["image", *map(level_name, levels)], title, "photographs from scikit-image")
