"""Building from a map-style data set, and exporting a tree for each level."""

import csv
import io
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from torch.utils.data import Subset, TensorDataset
from torchvision.datasets import FakeData, ImageFolder

from haidlib import fit
from haidlib.cli import main
from haidlib.datasets import HAID, Store, StoreError, build, export
from haidlib.datasets.report import StoreWarning


def assert_serves(store, pairs, split="train"):
    raster, drawn = HAID(store, "raster", split), HAID(store, 3, split)
    assert len(raster) == len(pairs)
    for index in range(len(pairs)):
        image, label = pairs[index]
        assert np.array_equal(raster[index][0], image) and raster[index][1] == label
        assert np.array_equal(drawn[index][0], fit(image, 3).render())


def test_a_data_set_keeps_its_order_and_class_numbers_and_the_store_can_move(tmp_path):
    data = FakeData(30, (3, 8, 12), num_classes=12)
    build(data, tmp_path / "store", [3])
    assert_serves(Store(shutil.move(tmp_path / "store", tmp_path / "moved")), data)
    assert not build(data, tmp_path / "moved", [3]).changes


def test_an_image_folder_is_not_copied_and_a_subset_keeps_its_names(make_images, tmp_path):
    data = ImageFolder(make_images([f"{label}/{n}.png" for label in ("cat", "dog") for n in range(2)]))
    store = build(data, tmp_path / "store", [3])
    assert_serves(store, data)
    assert (
        store.originals == tmp_path / "images" and store.digest() == build(data.root, tmp_path / "same", [3]).digest()
    )
    part = build(Subset(data, [3, 2]), tmp_path / "part", [3])
    assert part.classes == ["cat", "dog"]
    assert_serves(part, Subset(data, [3, 2]))


def test_hugging_faces_splits_names_and_files(tmp_path, thumbnail):
    import datasets

    Image.fromarray(thumbnail).save(file := io.BytesIO(), "JPEG")
    features = datasets.Features(img=datasets.Image(), kind=datasets.ClassLabel(names=["zebra", "ant"]))
    images = [Image.fromarray(thumbnail[n:]) for n in range(3)]
    columns = {
        "train": {"img": images, "kind": [1, 0, 1]},
        "validation": {
            "img": [{"bytes": content, "path": None} for content in (file.getvalue(), b"?")],
            "kind": [0, 1],
        },
    }
    source = datasets.DatasetDict({name: datasets.Dataset.from_dict(one, features) for name, one in columns.items()})
    store = build(source, tmp_path / "store", [3])
    assert store.classes == ["zebra", "ant"] and len(store.manifest.left_out) == 1
    assert_serves(store, list(zip(images, [1, 0, 1], strict=True)))
    assert store.original_file(store.rows("val")[0]).read_bytes() == file.getvalue()


@pytest.mark.filterwarnings("ignore:.*missing")
def test_copies_share_a_split_and_a_change_loses_nothing(tmp_path):
    images = torch.rand(20, 3, 8, 8, generator=torch.Generator().manual_seed(0)).repeat(2, 1, 1, 1)
    labels = torch.zeros(40, dtype=int)
    store = build(TensorDataset(images, labels), tmp_path / "store", [3], split="1:1")
    before = [one.split for one in store.samples(store.rows(None))]
    assert before[:20] == before[20:] and set(before) == {"train", "test"}
    store = build(TensorDataset(images[1:], labels[1:]), tmp_path / "store", [3], split="1:1")
    assert [one.split for one in store.samples(store.rows(None))] == before[1:] and len(store.missing) == 1
    store = build(TensorDataset(images[1:], labels[1:]), tmp_path / "store", [3], split="1:1", prune=True)
    assert not store.missing and len(list(store.originals.glob("*/*"))) == 39


def test_a_folder_of_other_files_is_refused_untouched(make_images):
    folder = make_images(["a.png"])
    with pytest.raises(StoreError, match="not a store"):
        build(FakeData(2), folder, [3])
    assert [path.name for path in folder.iterdir()] == ["a.png"]


def test_image_folder_reads_each_exported_level(make_images, tmp_path, capsys):
    names = [f"{split}/{label}/{n}.jpg" for split in ("train", "test") for label in ("=cat", "dog") for n in range(2)]
    store = build(make_images(names), tmp_path / "store", [2, 9])
    for _ in range(2):
        assert main(["export", str(store.folder), str(tmp_path / "tree"), "--layout", "levels", "--size", "20"]) == 0
    for level in 2, 9, "raster":
        pairs = zip(ImageFolder(tmp_path / f"tree/{level}/test"), HAID(store, level, "test", size=20), strict=True)
        assert all(np.array_equal(a, b) and first == second for (a, first), (b, second) in pairs)
    listed = list(csv.DictReader((tmp_path / "tree/manifest.csv").open()))
    assert {tmp_path / "tree" / row["file"] for row in listed} == set((tmp_path / "tree").rglob("*.png"))
    assert listed[0]["class"] == "'=cat" and "mix" not in capsys.readouterr().err
    assert main(["export", str(store.folder), str(tmp_path / "theirs"), "--format", "png"]) == 0
    assert "would mix the levels" in capsys.readouterr().err


class Named(list):
    """A user's own data set, which wraps another and has an attribute that Hugging Face's have too."""

    classes = "crane", "T-shirt/top", "crane"
    dataset = features = FakeData(1)


def named(*labels):
    return Named((Image.new("RGB", (4, 4), (label, index, 0)), np.array([label])) for index, label in enumerate(labels))


def test_awkward_class_names_are_kept_apart_and_exported(tmp_path):
    store = build({"train": named(0, 1, 2), "test": named(2)}, tmp_path / "store", [1])
    assert store.classes == ["crane (0)", "T-shirt/top", "crane (2)"] and list(HAID(store, 1).targets) == [0, 1, 2]
    with pytest.warns(StoreWarning) as caught:
        export(store, tmp_path / "tree", layout="levels")
    assert "in test, ImageFolder will give other class numbers to crane (2);" in str(caught[0].message)
    assert ImageFolder(tmp_path / "tree/1/train").classes == ["T-shirt%2Ftop", "crane (0)", "crane (2)"]


@pytest.mark.parametrize(
    "source, cause", [(named(3), "only 3 classes"), ([{"img": 0}], "keys"), ({"train": "photos"}, "can be indexed")]
)
def test_what_is_no_data_set_is_explained(tmp_path, source, cause):
    with pytest.raises(ValueError, match=cause):
        build(source, tmp_path / "store", [1])


def test_another_data_set_does_not_take_a_stores_place_unasked(tmp_path):
    first, second = FakeData(4, (3, 8, 8)), FakeData(4, (3, 8, 8), random_offset=9)
    build(first, tmp_path / "store", [3])
    with pytest.raises(StoreError, match="not in this data set"):
        build(second, tmp_path / "store", [3])
    assert_serves(Store(tmp_path / "store"), first)
    with pytest.warns(StoreWarning, match="1 missing"):
        build(Subset(first, [0, 1, 2]), tmp_path / "store", [3])
    assert_serves(build(second, tmp_path / "store", [3], prune=True), second)


def test_a_store_without_its_originals_is_exported_without_raster(make_images, tmp_path):
    store = build(folder := make_images(["a/1.png", "b/1.png"]), tmp_path / "store", [1])
    shutil.rmtree(folder)
    with pytest.warns(StoreWarning, match="raster is left out"):
        assert export(store, tmp_path / "tree", layout="levels") == 2


def test_an_export_names_the_images_that_it_lacks(make_images, tmp_path):
    store = build(folder := make_images(["a/1.png", "b/1.png", "b/2.png"]), tmp_path / "store", [1]).folder
    (folder / "b/2.png").unlink()
    assert main(["build", str(folder), str(store), "--levels", "1"]) == 1
    with pytest.warns(StoreWarning, match=r"1 missing images \(b/2.png\)"):
        assert export(store, tmp_path / "tree") == 2
