"""Masks, boxes and attention maps, painted over their images."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib
import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from torch import nn
from torchvision.transforms.v2.functional import pil_to_tensor

from haidlib.datasets.voc import CLASSES, IGNORE
from haidlib.study.hardware import device
from haidlib.study.intervals import Level

from ..shared.plots import level_name, pictures_as_jpeg
from .scenes import Target, reduced

Painter = Callable[[nn.Module, Image.Image], Image.Image]
_COLOURS = (255 * matplotlib.colormaps["tab20"](np.arange(-1, 20) % 20)[:, :3]).astype(np.uint8)
_COLOURS[15:17] = (60, 200, 255), (160, 255, 60)  # in place of two greys, which would pass for background


def pixels(image: Image.Image, shorter: int, longer: int | None = None) -> torch.Tensor:
    """An image as a network gets it in testing."""
    return pil_to_tensor(reduced(image, shorter, longer)).to(device())


def _write(image: Image.Image, corner: Sequence[float], text: str, label: int) -> None:
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(image.width / 12)
    width, height = font.getbbox(text)[2:]
    x, y = max(0, min(corner[0], image.width - width)), max(0, min(corner[1], image.height - height))
    draw.rectangle((x, y, x + width, y + height), tuple(_COLOURS[label]))
    draw.text((x, y), text, "black", font)


def with_mask(image: Image.Image, mask: torch.Tensor) -> Image.Image:
    """Each class in its colour, with the names of the three largest. The background is darkened."""
    labels = mask.masked_fill(mask == IGNORE, 0).numpy()
    paint = _COLOURS[labels] * (labels > 0)[..., None]
    painted, counts = Image.blend(image, Image.fromarray(paint), 0.6), np.bincount(labels.ravel())[1:]
    for line, label in enumerate(1 + np.argsort(-counts)[: min(3, np.count_nonzero(counts))]):
        _write(painted, (0, line * image.width / 11), CLASSES[label], label)
    return painted


def with_boxes(image: Image.Image, objects: Target, scale: float = 1) -> Image.Image:
    """Each box with its class, and its score if it has one."""
    painted = image.copy()
    for place, label in reversed(list(enumerate(objects["labels"].tolist()))):
        box = (scale * objects["boxes"][place]).tolist()
        ImageDraw.Draw(painted).rectangle(box, None, tuple(_COLOURS[label]), max(1, image.width // 80))
        score = f" {objects['scores'][place]:.2f}" if "scores" in objects else ""
        _write(painted, box[:2], CLASSES[label] + score, label)
    return painted


def with_attention(image: Image.Image, attention: np.ndarray) -> Image.Image:
    """A map from 0 to 1, from black to yellow."""
    heat = Image.fromarray(matplotlib.colormaps["inferno"](attention, bytes=True)[..., :3])
    return Image.blend(image, heat.resize(image.size, Image.Resampling.BILINEAR), 0.6)


def figure(
    images: Mapping[str, Image.Image],
    networks: Mapping[Level, nn.Module],
    paint: Painter,
    title: str,
    truths: Mapping[str, Image.Image] | None = None,
) -> bytes:
    """A row for each image: itself or its truth, and then what each network makes of it."""
    rows = {
        name: [(truths or images)[name]] + [paint(one, images[name]) for one in networks.values()] for name in images
    }
    return pictures_as_jpeg(rows, ["truth" if truths else "image", *map(level_name, networks)], title)
