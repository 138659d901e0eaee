"""The segmentation chapter's example predictions."""

import pandas as pd
from PIL import Image
from torch import nn

from ..transfer.examples import draw_predictions, pixels, with_mask
from ..transfer.pretraining import Trials
from ..transfer.training import Recipe
from .training import segment


def draw_masks(calls: Trials, rows: pd.DataFrame) -> bytes:
    """Return a figure of the masks that the trained networks predict, for the run to keep."""
    return draw_predictions(calls, rows, _paint, "Predicted masks by initialisation, with the first seed")


def _paint(network: nn.Module, recipe: Recipe, image: Image.Image) -> Image.Image:
    return with_mask(image, segment(network, pixels(image, recipe.size), recipe.size, (image.height, image.width)))
