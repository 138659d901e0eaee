"""The transformer on shapes, and its chapter's rule."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from worked_cases import OLD, intervals, outcome

from haidbook.shapes.chapter import CHAPTER
from haidbook.shapes.transformer import ShapeTransformer, describe
from haidlib import Drawing, fit
from haidlib.datasets.tensors import as_table
from haidlib.primitive.kinds import SHAPE
from haidlib.study.batches import Tensors
from haidlib.study.classification import Datasets, Recipe, train_and_test
from haidlib.study.results import read_run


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
    assert torch.allclose(described[1::2], described[2::2], atol=1e-4)
    assert not torch.allclose(described[1], described[3])


def test_the_transformer_ignores_padding_and_learns(photo):
    torch.manual_seed(0)
    drawings = [fit(photo[20 * n :][:40, :40], 5) for n in range(6)]
    short, padded = (torch.from_numpy(np.array([as_table(one, length) for one in drawings])) for length in (5, 9))
    model = partial(ShapeTransformer, width=32, depth=1)
    network = model(6)
    assert torch.allclose(network(short), network(padded), atol=1e-5)
    data = Tensors(padded, torch.arange(6))
    recipe = Recipe(epochs=60, batch_size=6, learning_rate=0.01, augmentation=None, standardise=torch.asarray)
    assert train_and_test(Datasets("abcdef", data, data), model, recipe, seed=0)["accuracy"] == 100


@pytest.mark.parametrize(
    ("lead", "control", "expected"),
    [
        ((1, 2), (4, 6), "holds"),
        ((1, 2), (-1, 1), "inconclusive"),
        ((2, 4), (4, 6), "inconclusive"),
        ((4, 6), (1, 2), "fails"),
    ],
)
def test_the_rule_for_keeping_up(lead, control, expected):
    tests = intervals({"lead@10": (-9, -8), "lead@30": lead, "lead@100": (0, 1), "control": control})
    assert outcome(CHAPTER, "keeps_up", tests=tests) == expected


def test_an_old_run_with_other_levels_opens():
    old = read_run(OLD, "shapes")
    names = [f"the lead at {level}, in points," for level in ("1 shape", "30 shapes", "1,000 shapes")]
    tests = old.extra["tests"].assign(name=[*names, "control"])
    run = CHAPTER.judged(replace(old, summary=old.summary.assign(level=[1, 30, 1000] * 2), extra={"tests": tests}))
    assert run.extra["verdicts"]["measure"].tolist() == ["lead@1", "lead@30", "lead@1000", "control"]
