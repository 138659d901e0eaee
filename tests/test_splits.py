import random
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from haidlib.cli import main
from haidlib.datasets import HAID, Store, StoreError, build
from haidlib.datasets.layout import Sample
from haidlib.datasets.splits import divide
from haidlib.study.stores import drawn


def names(**counts):
    return [f"{label}/{n}.png" for label, count in counts.items() for n in range(count)]


def samples(**counts):
    return [Sample(path, "train", path.split("/")[0]) for path in names(**counts)]


def splits_of(store):
    return {sample.path: sample.split for sample in store.samples(store.rows(None))}


@pytest.mark.parametrize(
    ("count", "shares", "sizes"),
    [(600, (8, 1, 1), (480, 60, 60)), (80, (9, 1), (72, 0, 8)), (3, (8, 1, 1), (1, 1, 1)), (1, (9, 1), (1, 0, 0))],
)
def test_each_class_is_split_in_the_shares(count, shares, sizes):
    found = Counter(sample[1:] for sample in divide(samples(a=count, b=count), shares, 0, {}))
    for label in "ab":
        assert tuple(found[split, label] for split in ("train", "val", "test")) == sizes


def test_a_split_depends_on_names_and_the_seed_alone():
    usual = divide(samples(é=50, b=30), (8, 1, 1), 0, {})
    assert divide(random.Random(0).sample(usual, 80), (8, 1, 1), 0, {}) == usual
    assert divide(samples(b=30), (8, 1, 1), 0, {}) == usual[:30]
    on_a_mac = samples(**{unicodedata.normalize("NFD", "é"): 50})
    assert [s.split for s in divide(on_a_mac, (8, 1, 1), 0, {})] == [s.split for s in usual[30:]]
    assert divide(usual, (8, 1, 1), 1, {}) != usual


@given(st.integers(0, 40), st.integers(1, 40), st.randoms())
def test_stored_splits_stay_and_a_break_makes_no_difference(old, new, dice):
    stored = {sample.path: sample.split for sample in divide(samples(a=old), (8, 1, 1), 0, {})}
    whole = divide(samples(a=old + new), (8, 1, 1), 0, stored)
    assert stored.items() <= {sample[:2] for sample in whole}
    before_the_break = {sample.path: sample.split for sample in dice.sample(whole, new // 2)}
    assert divide(samples(a=old + new), (8, 1, 1), 0, stored | before_the_break) == whole


def test_a_growing_store_keeps_its_splits_and_its_shares(make_images, tmp_path):
    command = ["build", str(make_images(names(a=10, b=10))), str(tmp_path / "store"), "--levels=1", "--workers=1"]
    assert main([*command, "--split", "8:1:1"]) == 0
    before = splits_of(Store(tmp_path / "store"))
    after = splits_of(build(make_images(names(a=40, b=10)), tmp_path / "store", 1, split=(8, 1, 1)))
    assert before.items() < after.items()
    assert Counter(after.values()) == {"train": 40, "val": 5, "test": 5}
    for other in None, "9:1":
        with pytest.raises(StoreError, match=r"built with split \[8, 1, 1\]"):
            build(tmp_path / "images", tmp_path / "store", 1, split=other)


@pytest.mark.parametrize("split", ["8", "0.8:0.2", "8:0:2", "1:1:1:1", "-1:2", ""])
def test_a_senseless_split_is_refused(make_images, tmp_path, split):
    with pytest.raises(ValueError, match="like 8:1:1"):
        build(make_images(["a.png"]), tmp_path / "store", split=split)


def test_subsets_are_stratified_nested_and_the_same_at_every_level(make_images, tmp_path):
    store = build(make_images(names(a=20, b=10)), tmp_path / "store", [1, 2])
    parts = [HAID(store, 1, share=share) for share in (0.2, 0.4, 0.6, 0.8, 1)]
    assert [Counter(part.targets.tolist()) for part in parts] == [{0: 4 * n, 1: 2 * n} for n in range(1, 6)]
    assert all(set(parts[n].rows) < set(parts[n + 1].rows) for n in range(4))
    assert HAID(store, "raster", share=0.4).rows.tolist() == parts[1].rows.tolist()
    assert HAID(store, 1, share=0.4, seed=1).rows.tolist() != parts[1].rows.tolist()
    with pytest.raises(ValueError, match="at most 1"):
        HAID(store, 1, share=20)


def test_a_notebook_takes_an_untidy_folder_of_classes(make_images, capsys):
    odd = ["crème brûlée/a.jpg", "crème brûlée/a.png", "crème brûlée/B 1.JPG", "crème brûlée/.hidden.png"]
    folder = make_images([*odd, *names(tart=10)])
    for name in "Thumbs.db", "notes.txt", "tart/.DS_Store", "tart/broken.jpg":
        (folder / name).write_text("no image")
    store = drawn(folder, [2])
    assert (store.classes, list(store.manifest.left_out)) == (["crème brûlée", "tart"], ["tart/broken.jpg"])
    assert "left out 'tart/broken.jpg'" in capsys.readouterr().err
    assert (len(store), store.splits) == (13, ["test", "train", "val"])


def test_a_choice_of_images_is_nested_and_can_pass_over_small_ones(make_images):
    folder = make_images(names(a=6, b=6))
    few, more = (set(splits_of(drawn(folder, [1], images=count))) for count in (3, 8))
    assert len(few) == 3 and few < more
    Image.new("RGB", (40, 10)).save(folder / min(few))
    large = set(splits_of(drawn(folder, [1], images=3, least_side=20)))
    assert len(large) == 3 and few - large == {min(few)}


def test_the_stores_of_one_folder_agree_after_it_has_grown(make_images):
    drawn(make_images(names(a=10, b=10, c=10)), [1])
    folder = make_images(names(a=30, b=30, c=30))
    mixed, triangles, fewer = drawn(folder, [1]), drawn(folder, [1], mode=1), drawn(folder, [1], classes=2)
    assert splits_of(mixed) == splits_of(triangles)
    assert len(fewer) == 60 and splits_of(fewer).items() < splits_of(mixed).items()
