import json
import pickle
import resource
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from filelock import FileLock
from helpers import hear_ctrl_c
from PIL import Image
from torchvision.transforms import ToTensor

from haidlib import Drawing, fit, read_image
from haidlib.cli import main
from haidlib.datasets import HAID, Store, StoreError, build, builder, writer

NAMES = [f"{split}/{label}/{n}.png" for split in ("test", "train") for label in ("cat", "dög") for n in range(3)]


@pytest.fixture
def images(make_images):
    return make_images(NAMES)


@pytest.fixture
def store(images, tmp_path):
    return build(images, tmp_path / "store", [5, 20])


def content(store):
    return store.table.take(store.rows(None)).to_pylist()


@pytest.fixture
def fitted(monkeypatch):
    """The calls that builds make to the generator."""
    calls = []
    monkeypatch.setattr(builder, "fit", lambda *args, **settings: calls.append(1) or fit(*args, **settings))
    return calls


def test_a_store_holds_exactly_what_fit_draws(images, tmp_path):
    store = build(images, tmp_path / "store", [20, 5], mode="triangle,ellipse", effort="primitive", seed=3)
    assert [store.path(row) for row in range(len(store))] == NAMES
    assert [store[row] for row in range(len(store))] == [
        fit(images / name, 20, [1, 3], "primitive", 3) for name in NAMES
    ]
    assert (store.levels, store.splits, store.classes) == ([5, 20], ["test", "train"], ["cat", "dög"])


def test_workers_make_no_difference(images, store, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        others = [
            build(images, tmp_path / "one", [5, 20], workers=1),
            build(images, tmp_path / "own", [5, 20], executor=pool),
        ]
    assert content(others[0]) == content(others[1]) == content(store)


def test_at_most_24_bytes_a_shape(images, tmp_path):
    build(images, tmp_path / "store")
    assert sum(path.stat().st_size for path in (tmp_path / "store").iterdir()) <= 24 * 100 * len(NAMES)


@pytest.mark.parametrize(
    ("names", "splits", "labels"),
    [
        (["a.png", "a.JPG"], ["train"] * 2, ["", ""]),
        (["bus/a.png", "train/b.png"], ["train"] * 2, ["bus", "train"]),
        (["cat/a.png", "dog/old/b.png"], ["train"] * 2, ["cat", "dog"]),
        (["Train/x/a.png", "valid/x/b.png"], ["train", "val"], ["x", "x"]),
        (["train2017/x/a.png", "val2017/x/b.png"], ["train", "val"], ["x", "x"]),
        (["test/a.png", "train/b.png"], ["test", "train"], ["", ""]),
    ],
)
def test_layouts(make_images, tmp_path, names, splits, labels):
    folder = make_images([*names, ".cache/x.png", "__MACOSX/x.png"])
    (folder / "Thumbs.db").write_text("")
    table = build(folder, tmp_path / "store", 1).table
    assert (table["split"].to_pylist(), table["label"].to_pylist()) == (splits, labels)


@pytest.mark.parametrize("names", [["cover.png", "cat/a.png"], ["train/cat/a.png", "extra/cover.png"]])
def test_an_unclear_layout_names_the_stray_file(make_images, tmp_path, names):
    with pytest.raises(ValueError, match=r"cover\.png"):
        build(make_images(names), tmp_path / "store")
    assert not (tmp_path / "store").exists()


def test_the_command_reports_unreadable_images(images, tmp_path, capsys):
    (images / "train/cat/bad.jpg").write_text("<html>")
    assert main(["build", str(images), str(tmp_path / "store"), "--levels", "3,6", "--mode", "1"]) == 1
    said = capsys.readouterr()
    assert "12 drawings" in said.out and "1 left out" in said.out
    assert "train/cat/bad.jpg: it is not an image" in said.err and "13/13" in said.err
    assert len(HAID(tmp_path / "store", "raster")) == len(HAID(tmp_path / "store", 3)) == 6


def test_a_second_build_follows_the_folder(images, store, make_images, tmp_path, fitted):
    assert content(build(images, store.folder, [5, 20])) == content(store) and not fitted
    make_images(["train/ant/new.png"])
    Image.new("RGB", (9, 9), "red").save(images / NAMES[0])
    (images / NAMES[1]).unlink()
    (images / NAMES[2]).rename(images / "test/dög/moved.png")
    updated = build(images, store.folder, [5, 20], prune=True)
    assert len(fitted) == 2
    assert content(updated) == content(build(images, tmp_path / "fresh", [5, 20]))


@pytest.mark.parametrize("problem", [KeyboardInterrupt, OSError])
def test_a_broken_build_is_not_read_and_resumes(images, store, tmp_path, monkeypatch, fitted, problem):
    write, folder = writer.write_shard, tmp_path / "broken"

    def write_two(path, table):
        if path.stem == "000002":
            raise problem
        return write(path, table)

    with monkeypatch.context() as patch, pytest.raises(problem):
        patch.setattr(writer, "SHARD_BYTES", 1000)
        patch.setattr(writer, "write_shard", write_two)
        build(images, folder, [5, 20], workers=1)
    with pytest.raises(StoreError, match="unfinished"):
        Store(folder)
    with ThreadPoolExecutor(1) as pool:
        assert content(build(images, folder, [5, 20], executor=pool)) == content(store)
    assert [len(shard) for shard in Store(folder).table.to_batches() if len(shard)] == [3, 3, 6]


def test_what_would_harm_a_store_is_refused(images, store, make_images):
    before = content(store)
    with pytest.raises(StoreError, match="effort fast, not primitive"):
        build(images, store.folder, [5, 20], effort="primitive")
    with pytest.raises(StoreError, match="most images"):
        build(make_images(["a.png"], "others"), store.folder, [5, 20])
    with pytest.raises(StoreError, match="not a store"):
        build(images, images)
    with FileLock(store.folder / ".lock"), pytest.raises(StoreError, match="another build"):
        build(images, store.folder, [5, 20])
    assert content(Store(store.folder)) == before


@pytest.mark.parametrize("damage", ["cut", "flip", "remove"])
def test_damage_is_noticed_and_a_build_repairs_it(images, store, damage):
    before, shard = content(store), store.folder / "000000.arrow"
    data = bytearray(shard.read_bytes())
    data[data.index(before[0]["drawing"]) + 50] ^= 1
    shard.unlink()
    if damage != "remove":
        shard.write_bytes(data if damage == "flip" else data[:-100])
    with pytest.raises(StoreError, match="damaged"):
        Store(store.folder)[0]
    assert content(build(images, store.folder, [5, 20])) == before


def test_a_newer_format_is_refused(store):
    manifest = store.folder / "store.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 2}))
    with pytest.raises(StoreError, match="format 2"):
        Store(store.folder)


def test_a_released_store_opens():
    folder = Path(__file__).parent / "stores"
    store = Store(folder / "format-1")
    assert (store.levels, store.classes, store.splits) == ([4, 16], ["cat", "cup"], ["test", "train"])
    assert [store[row] for row in store.rows(None)] == list(
        map(Drawing.from_svg, (folder / "format-1.txt").read_text().splitlines())
    )


def test_the_data_set_serves_levels_and_originals_alike(images, store):
    for level in 0, 5, 12, "raster":
        dataset = HAID(store.folder, level, "test")
        assert [label for _, label in dataset] == [0, 0, 0, 1, 1, 1]
        expected = read_image(images / NAMES[4]) if level == "raster" else fit(images / NAMES[4], level).render()
        assert (np.asarray(dataset[4][0]) == expected).all()
    assert len(HAID(store, 5, None)) == 12
    for level, split, message in (21, "train", "0 to 20"), ("pixels", "train", "raster"), (5, "val", "test, train"):
        with pytest.raises(ValueError, match=message):
            HAID(store, level, split)


def test_the_data_set_feeds_torch(store):
    dataset = HAID(store, 20, transform=ToTensor())
    ((batch, labels),) = torch.utils.data.DataLoader(pickle.loads(pickle.dumps(dataset)), batch_size=6)
    assert batch.shape == (6, 3, 24, 32) and labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert torch.equal(batch[2], dataset[2][0])


def test_only_raster_needs_the_originals(images, store, tmp_path):
    expected = HAID(store, "raster")[0]
    moved, originals = shutil.move(store.folder, tmp_path / "moved"), shutil.move(images, tmp_path / "originals")
    assert HAID(moved, 5)[0][0].size == (32, 24)
    with pytest.raises(StoreError, match="originals="):
        HAID(moved, "raster")[0]
    assert HAID(moved, "raster", originals=originals)[0][0].tobytes() == expected[0].tobytes()
    Image.new("RGB", (32, 24)).save(Path(originals, NAMES[6]))
    with pytest.raises(StoreError, match="has changed"):
        HAID(moved, "raster", originals=originals)[0]


def test_a_flipped_bit_anywhere_is_noticed(store):
    shard = store.folder / "000000.arrow"
    whole = shard.read_bytes()
    for offset in range(0, len(whole), 13):
        shard.unlink()
        shard.write_bytes(whole[:offset] + bytes([whole[offset] ^ 1]) + whole[offset + 1 :])
        with pytest.raises(StoreError, match="damaged"):
            list(Store(store.folder))


def test_stray_files_in_a_store_are_left_alone(images, store, make_images):
    stray = Path(shutil.copy(store.folder / "000000.arrow", store.folder / "000000 (1).arrow"))
    make_images(["train/cat/new.png"])
    assert len(build(images, store.folder, [5, 20])) == 13 and stray.exists()


def test_a_wrapping_folder_is_not_taken_for_the_one_class(make_images, tmp_path):
    with pytest.raises(ValueError, match="only the folder Images"):
        build(make_images(["Images/cat/a.png", "Images/dog/b.png"]), tmp_path / "store")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_leaves_no_workers_and_resumes(images, tmp_path, stop):
    command = [
        sys.executable,
        "-m",
        "haidlib",
        "build",
        images,
        tmp_path / "big",
        "--levels=5000",
        "--workers=2",
        "--quiet",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        while process.poll() is None and not (tmp_path / "big/store.json").exists():
            time.sleep(0.005)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate(timeout=60)[1]  # the pipe closes with the last worker
    with pytest.raises(StoreError, match="unfinished"):
        Store(tmp_path / "big")
    subprocess.run(command, check=True)
    assert content(Store(tmp_path / "big")) == content(build(images, tmp_path / "whole", 5000))


def test_a_build_killed_between_any_two_writes_resumes(images, make_images, tmp_path, monkeypatch):
    """The store is copied before each rename, as a kill would leave it, during a build and then an update."""
    folder, rename, copies = tmp_path / "store", Path.replace, []

    def copy_first(path, target):
        copies.append(shutil.copytree(folder, tmp_path / f"killed-{len(list(tmp_path.iterdir()))}"))
        return rename(path, target)

    monkeypatch.setattr(writer, "SHARD_BYTES", 600)
    for _ in "build", "update":
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", copy_first)
            whole = content(build(images, folder, 9, split="8:1:1"))
        assert len(copies) > 4
        while copies:
            assert content(build(images, copies.pop(), 9, split="8:1:1")) == whole
        make_images([f"train/cat/new{n}.png" for n in range(9)])
        Image.new("RGB", (9, 9), "red").save(images / NAMES[0])


def test_a_full_disk_is_named_and_the_build_resumes(images, store, tmp_path):
    command = [sys.executable, "-m", "haidlib", "build", images, tmp_path / "full", "--levels=5,20", "--workers=1"]
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (2000, 2000))
    failed = subprocess.run([*command, "--quiet"], preexec_fn=limit, capture_output=True, text=True)
    assert failed.returncode == 1 and "000000.arrow: File too large" in failed.stderr
    assert content(build(images, tmp_path / "full", [5, 20])) == content(store)


def test_images_that_have_all_become_unreadable_are_not_dropped(images, store):
    for name in NAMES:
        (images / name).unlink()
        (images / name).symlink_to("on a disk that is not mounted")
    with pytest.raises(StoreError, match="can no longer be read"):
        build(images, store.folder, [5, 20])
    assert len(Store(store.folder)) == 12


@pytest.mark.parametrize(
    "field", [{"shards": {"000000.arrow": 5}}, {"shards": []}, {"settings": {}}, {"finished": "no"}]
)
def test_a_damaged_manifest_is_named(store, field):
    manifest = store.folder / "store.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | field))
    with pytest.raises(StoreError, match="damaged"):
        Store(store.folder)


def test_a_worker_does_not_read_a_store_that_has_changed_meanwhile(images, store, make_images):
    sent = pickle.dumps(HAID(store, 5))
    (images / NAMES[0]).unlink()
    build(images, store.folder, [5, 20], prune=True)
    for read in lambda: pickle.loads(sent), lambda: store[3]:
        with pytest.raises(StoreError, match="has changed"):
            read()


def test_a_size_applies_to_drawings_and_originals_alike(images, store):
    assert (np.asarray(HAID(store, 5, size=224)[0][0]) == fit(images / NAMES[6], 5).render(224)).all()
    means = read_image(images / NAMES[6]).reshape(12, 2, 16, 2, 3).mean((1, 3))
    assert np.abs(np.asarray(HAID(store, "raster", size=16)[0][0]) - means).max() <= 1


@pytest.mark.parametrize("method", ["fork", pytest.param("spawn", marks=pytest.mark.slow)])
def test_loader_workers_give_the_same_batches(store, method):
    dataset = HAID(store, 20, transform=ToTensor())
    batches = torch.utils.data.DataLoader(dataset, 2, num_workers=2, multiprocessing_context=method)
    assert torch.equal(torch.cat([images for images, _ in batches]), torch.stack([image for image, _ in dataset]))


def test_info_describes_a_store_and_checks_it(store, capsys):
    assert main(["info", str(store.folder)]) == 0
    said = " ".join(capsys.readouterr().out.split())
    for fact in "format 1", "levels 5, 20", "effort fast", "6 test, 6 train", "2 (cat, dög)", "240 shapes":
        assert fact in said
    shard = store.folder / "000000.arrow"
    shard.write_bytes(shard.read_bytes().replace(store[5].shapes.tobytes(), store[6].shapes.tobytes()))
    assert main(["info", str(store.folder)]) == 1
    assert NAMES[5] in capsys.readouterr().err
