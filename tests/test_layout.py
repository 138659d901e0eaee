"""Which files of a folder are data, and what the names of its folders mean."""

import os
import unicodedata

import pytest
from PIL import Image

from haidlib.cli import main
from haidlib.datasets import Store, build

NFC, NFD = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))


def meanings(make_images, tmp_path, folders):
    store = build(make_images([f"{folder}/1.png" for folder in folders]), tmp_path / "store", 1)
    found = {path.rpartition("/")[0]: f"{split}:{label}" for path, split, label in store.samples(store.rows(None))}
    return [found[folder] for folder in folders]


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("seg_train", "seg_test"),
        ("seg_train/seg_train", "seg_test/seg_test"),
        ("train_v2", "test_v2"),
        ("Flowers Training Set", "Flowers Test Set"),
        ("imgTrain", "imgTest"),
        ("1-train", "2-test"),
        ("train", "final_test"),
    ],
)
def test_split_folders_may_have_a_prefix_or_a_suffix(make_images, tmp_path, train, test):
    found = meanings(make_images, tmp_path, [f"{top}/{label}" for top in (train, test) for label in "ab"])
    assert found == ["train:a", "train:b", "test:a", "test:b"]


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        (["bullet_train", "test_tube"], ["train:bullet_train", "train:test_tube"]),
        (["bullet_train/images", "dog/images"], ["train:bullet_train", "train:dog"]),
        (["contest/x", "festival/x"], ["train:contest", "train:festival"]),
        (["seg_train", "seg_test"], ["train:", "test:"]),
        (["seg_train/a", "seg_train/b"], ["train:a", "train:b"]),
        (["train/Dog", "test/dog"], ["train:Dog", "test:Dog"]),
        (["train/sea_lion", "test/Sea Lion"], ["train:sea_lion", "test:sea_lion"]),
        ([f"train/{NFD}", f"test/{NFC}"], [f"train:{NFC}", f"test:{NFC}"]),
        ([NFD, NFC, "tea"], [f"train:{NFC}", f"train:{NFC}", "train:tea"]),
        ([NFD, "tea"], [f"train:{NFD}", "train:tea"]),
        (["A", "a"], ["train:A", "train:a"]),
        (["Recycled", "@home"], ["train:Recycled", "train:@home"]),
    ],
)
def test_names_are_read_as_they_are_meant(make_images, tmp_path, folders, expected):
    assert meanings(make_images, tmp_path, folders) == expected


@pytest.mark.parametrize(
    ("folders", "message"),
    [
        (["Dog", "dog"], "Dog and dog may be one class or two"),
        (["train/a", "train_old/a", "test/a"], "both train_old and train"),
        (["seg_train/a", "seg_test/a", "seg_pred"], "seg_pred/1.png is in none"),
        (["seg_train/a", "seg_train/b", "seg_eval/a", "seg_eval/b"], "seg_eval/a/1.png is in none"),
    ],
)
def test_an_ambiguity_is_named(make_images, tmp_path, folders, message):
    with pytest.raises(ValueError, match=message):
        meanings(make_images, tmp_path, folders)


def test_system_folders_hold_no_data(make_images, tmp_path):
    system = "a/@eaDir/1.png", "#recycle", "#snapshot/a", "$RECYCLE.BIN/S-1", "System Volume Information", "lost+found"
    store = build(make_images(["a/1.png", "b/1.png", *(f"{name}/x.png" for name in system)]), tmp_path / "store", 1)
    assert [store.path(row) for row in store.rows(None)] == ["a/1.png", "b/1.png"]


def test_build_takes_the_files_that_fit_reads_and_counts_the_others(tmp_path, thumbnail, capsys):
    (folder := tmp_path / "images").mkdir()
    formats = {"a.j2k": "JPEG2000", "b.pnm": "PPM", "c": "JPEG", "d.jpg_large": "JPEG", "e.2024": "WEBP"}
    for name, kind in formats.items():
        Image.fromarray(thumbnail).save(folder / name, kind)
    for name in "README", "notes.txt":
        (folder / name).write_text("BMW photographs")
    assert main(["build", str(folder), str(tmp_path / "store"), "--levels=1"]) == 0
    assert Store(tmp_path / "store").table["path"].to_pylist() == list(formats)
    assert "passed over: 1 without an extension, 1 .txt" in capsys.readouterr().err


def test_pipes_and_broken_links_are_named_and_stop_nothing(make_images, tmp_path, capsys):
    folder = make_images(["a/1.png", "b/1.png"])
    for name in "pipe", "pipe.jpg":
        os.mkfifo(folder / "a" / name)
    for name, target in ("loop", "loop"), ("a/loop.png", "loop.png"), ("b/up", ".."), ("c", "not mounted"):
        (folder / name).symlink_to(target)
    assert main(["build", str(folder), str(tmp_path / "store"), "--levels=1", "--budget=entropy"]) == 1
    store = Store(tmp_path / "store")
    assert len(store) == 2 and sorted(store.manifest.left_out) == ["a/loop.png", "a/pipe.jpg", "c", "loop"]
    assert "left out c: it is a broken link" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["build", "import", "export"])
@pytest.mark.parametrize("levels", ["1,000", "10,100,1,000", "10,000", "1,050", "100,1,500"])
def test_a_comma_in_a_thousand_is_refused(command, levels, capsys):
    with pytest.raises(SystemExit):
        main([command, "a", "b", "--levels", levels])
    assert "commas separate levels" in capsys.readouterr().err


@pytest.mark.parametrize(("text", "levels"), [("0,1,100", [0, 1, 100]), ("010,030", [10, 30]), ("20, 5", [5, 20])])
def test_other_lists_of_levels_are_taken(make_images, tmp_path, text, levels):
    assert main(["build", str(make_images(["a.png"])), str(tmp_path / "store"), "--levels", text]) == 0
    assert Store(tmp_path / "store").levels == levels
