"""The controls, the packed format, the transformer and the rules of the chapters beyond the paper."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from haidlib.study.beyond import verdicts
from helpers import psnr, rmse
from PIL import Image

from haidbook.compression.packing import Precision, pack, unpack
from haidbook.shapes.transformer import ShapeTransformer, describe
from haidlib import Drawing, fit
from haidlib.datasets import HAID
from haidlib.datasets.tensors import as_table
from haidlib.primitive.kinds import SHAPE
from haidlib.study import baselines as stand_ins
from haidlib.study.stores import drawn
from haidlib.study.training import Tensors, predict, train


@pytest.mark.parametrize("degrade", [stand_ins.blurred_to, stand_ins.jpeg_to])
@pytest.mark.parametrize("error", [10, 20, 35])
def test_a_control_has_the_error_asked_for(thumbnail, degrade, error):
    assert rmse(degrade(Image.fromarray(thumbnail), error), thumbnail) == pytest.approx(error, rel=0.06)


def test_a_control_follows_each_drawings_error(make_images):
    store = drawn(make_images([f"a/{n}.png" for n in range(8)]), [3])
    control, drawings, originals = (
        stand_ins.EqualError(HAID(store, 3), stand_ins.blurred_to),
        HAID(store, 3),
        HAID(store, "raster"),
    )
    ours, theirs = ([rmse(data[n][0], originals[n][0]) for n in range(len(data))] for data in (control, drawings))
    assert ours == pytest.approx(theirs, rel=0.06)


@pytest.mark.parametrize("precision", [Precision(4, 3), Precision(7, 5, 3), Precision(12, 8, 8)])
@pytest.mark.parametrize("budget", [11, 100, 333])
def test_a_packed_drawing_fills_its_budget_and_comes_back(photo, precision, budget):
    drawing = fit(photo, precision.shapes_in(budget), "triangle", opacity=0 if precision.opacity else 128)
    file = pack(drawing, precision)
    assert len(file) <= budget < len(pack(fit(photo, len(drawing) + 1, "triangle"), precision))
    back = unpack(file)
    ours, theirs = (one.shapes["geometry"] / max(one.extent) for one in (drawing, back))
    assert (back.size, len(back)) == (drawing.size, len(drawing))
    assert np.abs(ours - theirs).max(initial=0) <= 1.1 / (2**precision.place - 1) + 1 / 4096
    assert (
        np.abs(back.shapes["colour"].astype(int) - drawing.shapes["colour"]).max(initial=0) <= 147 / 2**precision.colour
    )
    assert precision.place < 12 or psnr(back.render(), drawing.render()) > 35


def test_rounding_with_the_image_at_hand_stays_closer(photo):
    drawing, precision = fit(photo, 40, "triangle", opacity=0), Precision(6, 4, 3)
    plain, close = (pack(drawing, precision, image) for image in (None, photo))
    assert len(plain) == len(close) and rmse(unpack(close).render(), photo) < 0.95 * rmse(unpack(plain).render(), photo)


def test_only_triangles_are_packed(photo):
    with pytest.raises(ValueError, match="only triangles"):
        pack(fit(photo, 3, "circle"), Precision(7, 5))


def test_a_shape_is_described_alike_however_its_numbers_are_written():
    shapes = np.zeros(4, SHAPE)
    shapes["kind"] = 7, 7, 1, 1
    shapes["geometry"][:, :6] = (
        [30, 40, 20, 5, 3000, 0],
        [30, 40, 5, 20, 12000, 0],
        [0, 0, 9, 3, 2, 50],
        [2, 50, 0, 0, 9, 3],
    )
    described = describe(torch.from_numpy(as_table(Drawing(shapes, (9, 9, 9), (99, 99), (99, 99)), 4))[None])[0]
    assert torch.allclose(described[1::2], described[2::2], atol=1e-4) and not torch.allclose(
        described[1], described[3]
    )


def test_the_transformer_ignores_padding_and_learns(photo):
    torch.manual_seed(0)
    drawings = [fit(photo[20 * n :][:40, :40], 5) for n in range(6)]
    short, padded = (torch.from_numpy(np.array([as_table(one, length) for one in drawings])) for length in (5, 9))
    network = ShapeTransformer(6, 32, 1)
    assert torch.allclose(network(short), network(padded), atol=1e-5)
    data = Tensors(padded, torch.arange(6))
    train(network, data, torch.asarray, partial(torch.optim.AdamW, lr=0.01), epochs=60, batch_size=6)
    assert predict(network, data, torch.asarray).tolist() == list(range(6))


def table(**bounds):
    names = {
        "fast": "fast minus primitive, in points,",
        "best": "best minus primitive, in points,",
        "blur": "blur minus primitive, in points,",
        "jpeg": "JPEG minus primitive, in points,",
        "growth": "the gap's growth, in points,",
        "dino": "fast minus primitive, in DINO loss,",
        "sees": "DINO control",
        "loss": "fixed minus gain, in DINO loss,",
        "fixed": "gain minus fixed, in points,",
        "shuffled": "gain minus shuffled, in points,",
    }
    return verdicts.differences({names.get(name, name): np.linspace(*pair, 100) for name, pair in bounds.items()})


UP, DOWN, UNCLEAR, FAR = (1, 2), (-2, -1), (-1, 1), (4, 6)
TOOL, LOSS, SIZE, TOP = verdicts.FIDELITY.values()


@pytest.mark.parametrize(
    ("rule", "bounds", "outcome"),
    [
        (TOOL, {"fast": UP, "best": UP}, "holds"),
        (TOOL, {"fast": UP, "best": UNCLEAR}, "inconclusive"),
        (TOOL, {"fast": DOWN, "best": UP}, "fails"),
        (LOSS, {"blur": DOWN, "jpeg": UP, "control": UP}, "holds"),
        (LOSS, {"blur": DOWN, "jpeg": UP, "control": UNCLEAR}, "inconclusive"),
        (LOSS, {"blur": (-6, -4), "jpeg": UP, "control": UP}, "fails"),
        (LOSS, {"blur": (2, 4), "jpeg": UP, "control": UP}, "inconclusive"),
        (SIZE, {"growth": UP}, "holds"),
        (SIZE, {"growth": DOWN}, "fails"),
        (TOP, {"dino": (-0.02, 0.02), "sees": UP}, "holds"),
        (TOP, {"dino": (0.04, 0.1), "sees": UP}, "fails"),
        (partial(verdicts.lowers_loss, rule="gain"), {"loss": UP}, "holds"),
        (partial(verdicts.raises_accuracy, rule="gain"), {"fixed": UP, "shuffled": UP}, "holds"),
        (partial(verdicts.raises_accuracy, rule="gain"), {"fixed": UP, "shuffled": UNCLEAR}, "inconclusive"),
        (verdicts.keeps_up, {"a": (-9, -8), "b": UP, "control": FAR}, "holds"),
        (verdicts.keeps_up, {"a": DOWN, "b": FAR, "control": UP}, "fails"),
    ],
)
def test_each_rule(rule, bounds, outcome):
    assert rule(table(**bounds)).outcome == outcome


@pytest.mark.parametrize(("error", "speed", "outcome"), [(0.8, 10, "holds"), (0.81, 99, "fails"), (0.5, 9, "fails")])
def test_the_rule_for_the_best_effort(error, speed, outcome):
    runs = pd.DataFrame({"effort": "best", "budget": 1, "mode": [0, 1], "error_ratio": [0.7, error], "speed_up": speed})
    assert verdicts.best_is_worth_it(runs).outcome == outcome
