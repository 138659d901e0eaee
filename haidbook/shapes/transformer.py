"""A classifier that reads a drawing's shapes, as `HAID(shapes=True)` serves them."""

import torch
from torch import nn

from haidlib.datasets.tensors import GEOMETRY, KIND, PAINT
from haidlib.primitive.kinds import ANGLE, POINTS

_OCTAVES = 4  # of the Fourier features of a shape's centre


def describe(tables: torch.Tensor) -> torch.Tensor:
    """Return features that every kind of shape has: its centre, spread and slant, and its colour and opacity."""
    points = tables.new_tensor(POINTS)[tables[..., KIND].long()].clamp(min=1)[..., None]
    geometry, paint = tables[..., GEOMETRY], tables[..., PAINT]
    used = (torch.arange(4, device=tables.device) < points)[..., None]
    corners = geometry.unflatten(-1, (4, 2))
    centre = (corners * used).sum(-2) / points
    turn = torch.pi * geometry[..., ANGLE]
    axes = torch.stack([turn.cos(), turn.sin(), -turn.sin(), turn.cos()], -1).unflatten(-1, (2, 2))
    axes = axes * geometry[..., 2:4, None]
    arms = torch.where(points[..., None] > 1, (corners - centre[..., None, :]) * used, torch.cat([axes, -axes], -2))
    xx, yy, xy = (arms[..., 0] ** 2).sum(-1), (arms[..., 1] ** 2).sum(-1), arms.prod(-1).sum(-1)
    spread = xx + yy + 1e-5
    area = (xx * yy - xy**2).clamp(min=1e-10) ** 0.25
    form = torch.stack([spread.log() / 2 + 1, area.log() + 2, 2 * (xx - yy) / spread, 4 * xy / spread], -1)
    phases = (centre[..., None] * torch.pi * 2 ** torch.arange(_OCTAVES, device=tables.device)).flatten(-2)
    colour = 4 * (paint[..., :3] - paint[:, :1, :3])
    return torch.cat([4 * centre - 2, phases.sin(), phases.cos(), form, 4 * paint - 2, colour], -1)


class ShapeTransformer(nn.Module):
    """A transformer with one token for each shape. The mean of its outputs is classified."""

    def __init__(self, num_classes: int, width: int = 64, depth: int = 3) -> None:
        super().__init__()
        self.read = nn.Sequential(nn.Linear(14 + 4 * _OCTAVES, 2 * width), nn.GELU(), nn.Linear(2 * width, width))
        self.kinds = nn.Embedding(len(POINTS), width)
        nn.init.normal_(self.kinds.weight, std=0.02)
        layer = nn.TransformerEncoderLayer(width, 4, 2 * width, 0.0, "gelu", batch_first=True, norm_first=True)
        self.layers = nn.TransformerEncoder(layer, depth, nn.LayerNorm(width), enable_nested_tensor=False)
        self.fc = nn.Linear(width, num_classes)

    def forward(self, tables: torch.Tensor) -> torch.Tensor:
        """Return the scores of the classes for tables of (batch, shapes, 13). Rows of zeros are padding."""
        kinds, order = tables[..., KIND].long(), torch.arange(1, tables.shape[1] + 1, device=tables.device).log() - 2
        with torch.autocast(tables.device.type, enabled=False):
            features = torch.cat([describe(tables), order.expand_as(kinds)[..., None]], -1)
        tokens = self.layers(self.read(features) + self.kinds(kinds), src_key_padding_mask=kinds == 0)
        return self.fc((tokens * (kinds > 0)[..., None]).sum(1) / (kinds > 0).sum(1, keepdim=True))
