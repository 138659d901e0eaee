"""Stores in which each image has its own number of shapes, and shapes as tensors."""

from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import rmse
from PIL import Image
from torch.utils.data import DataLoader

from haidlib import Drawing, fit
from haidlib.cli import main
from haidlib.datasets import HAID, Store, StoreError, budget, build, export, import_svgs
from haidlib.datasets.tensors import as_table


@pytest.fixture
def images(make_images):
    folder = make_images([f"{label}/{n}.png" for label in "ab" for n in range(6)])
    Image.new("RGB", (32, 24), "teal").save(folder / "a/plain.png")
    return folder


def lengths(store, level):
    return {store.path(row): len(store.drawing(row, level)) for row in store.rows(None)}


def test_prices_share_out_the_total():
    worths = [np.array([9.0, 8, 7, 6]), np.array([5.0, 1, 0.5, 0.1]), np.array([6.5, 6.2, 0.7, 0.2])]
    prices = budget.prices(worths, [0, 1, 2, 3])
    assert [budget.counts(values, [0, 1, 2, 3], prices) for values in worths] == [
        [0, 1, 3, 4],
        [0, 1, 1, 2],
        [0, 1, 2, 3],
    ]


@pytest.mark.parametrize("rule", budget.RULES)
def test_a_level_is_the_mean_and_a_plain_image_gets_one_shape(images, tmp_path, rule):
    assert main(["build", str(images), str(tmp_path / "store"), "--levels", "5,20", "--budget", rule]) == 0
    store = Store(tmp_path / "store")
    for level in 5, 20:
        found = lengths(store, level)
        assert sum(found.values()) == 13 * level and found["a/plain.png"] == 1
        assert store.drawing(0, level) == fit(images / store.path(0), found[store.path(0)])
    export(store, tmp_path / "svgs")
    assert len(Drawing.from_svg(tmp_path / "svgs/train/a/20_shapes_mode0/plain.svg")) == 1
    tables = next(iter(DataLoader(HAID(store, 20, shapes=True), 13)))[0]
    assert (tables[..., 0] > 0).sum(1).tolist() == [1 + count for count in found.values()]


def test_gain_leaves_less_squared_error_than_a_fixed_number(images, tmp_path):
    stores = build(images, tmp_path / "fixed", 10), build(images, tmp_path / "gain", 10, budget="gain")
    fixed, gain = (sum(rmse(s.drawing(n, 10).render(), s.original(n)) ** 2 for n in range(13)) for s in stores)
    assert gain < 0.95 * fixed


def test_new_images_leave_the_others_as_they_are(images, make_images, tmp_path):
    before = lengths(build(images, tmp_path / "store", 10, budget="gain"), 10)
    make_images([f"c/{n}.png" for n in range(9)])
    after = lengths(build(images, tmp_path / "store", 10, budget="gain"), 10)
    assert before.items() < after.items()
    for other in None, "entropy":
        with pytest.raises(StoreError, match="was built with budget gain"):
            build(images, tmp_path / "store", 10, budget=other)


def test_a_budget_survives_export_and_import(images, tmp_path):
    store = build(images, tmp_path / "store", [5, 20], budget="gain")
    assert main(["export", str(store.folder), str(tmp_path / "svgs")]) == 0
    assert main(["import", str(tmp_path / "svgs"), str(tmp_path / "back"), "--originals", str(images)]) == 0
    back = import_svgs(tmp_path / "svgs", tmp_path / "back", originals=images)
    assert back.has_budget and not back.changes
    for level in 3, 5, 12, 20:
        assert back.most_shapes(level) == store.most_shapes(level)
        pairs = zip(HAID(back, level), HAID(store, level), strict=True)
        assert all(ours[0].tobytes() == theirs[0].tobytes() for ours, theirs in pairs)


def test_a_released_store_with_a_budget_opens():
    store = Store(Path(__file__).parent / "stores/format-3")
    assert [list(lengths(store, level).values()) for level in store.levels] == [[2, 8, 2], [7, 13, 4]]


def test_shapes_as_a_table():
    svg = """<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100" viewBox="0 0 200 100">
    <rect width="200" height="100" fill="#ff0033"/><path d="M0 0 100 0 0 50z" fill="#00ff00" fill-opacity=".2"/>
    <ellipse cx="50" cy="50" rx="20" ry="10" fill="#0000ff" transform="rotate(45 50 50)"/></svg>"""
    expected = [
        [2, 0.5, 0.25, 0.5, 0.25, 0, 0, 0, 0, 1, 0, 0.2, 1],
        [1, 0, 0, 0.5, 0, 0, 0.25, 0, 0, 0, 1, 0, 0.2],
        [7, 0.25, 0.25, 0.1, 0.05, 0.25, 0, 0, 0, 0, 0, 1, 1],
        [0] * 13,
    ]
    assert as_table(Drawing.from_svg(svg), 3) == pytest.approx(np.array(expected), abs=1e-4)


def test_the_originals_have_no_shapes(images, tmp_path):
    store = build(images, tmp_path / "store", 4)
    assert (
        HAID(store, 3, shapes=True)[0][0].shape == (4, 13) and HAID(store, 0, shapes=True)[0][0].dtype == torch.float32
    )
    with pytest.raises(ValueError, match="no shapes"):
        HAID(store, "raster", shapes=True)
