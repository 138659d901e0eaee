"""The detection chapter's example predictions."""

import pandas as pd
from PIL import Image
from torch import nn

from ..transfer.examples import draw_predictions, pixels, with_boxes
from ..transfer.pretraining import Trials
from ..transfer.training import Recipe
from .training import detect


def draw_boxes(calls: Trials, rows: pd.DataFrame) -> bytes:
    """Return a figure of the boxes that the trained detectors find, for the run to keep."""
    return draw_predictions(calls, rows, _paint, "The two best boxes by initialisation, with the first seed")


def _paint(network: nn.Module, recipe: Recipe, image: Image.Image) -> Image.Image:
    seen = pixels(image, *recipe.limits)
    best = {name: values[:2] for name, values in detect(network, seen).items()}
    return with_boxes(image, best, image.width / seen.shape[-1])
