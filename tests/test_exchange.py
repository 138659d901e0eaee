"""`haid export` and `haid import`."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import cairo, psnr
from PIL import Image

from haidlib import fit, read_image
from haidlib.cli import main
from haidlib.datasets import HAID, Store, StoreError, build, export, import_svgs
from haidlib.study.stores import drawn

NAMES = ["test/cat/c.png", "train/cat/a.jpg", "train/cat/a.png", "train/dög <b>/b 1.png"]


def listing(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def store(make_images, tmp_path):
    return build(make_images(NAMES), tmp_path / "store", [3, 8], mode=1)


@pytest.fixture
def release(make_images, tmp_path):
    """Like the authors': each level is a run of its own, and the lower one has a larger canvas."""
    originals = make_images(["n01/x.JPEG", "n01/y.JPEG", "n02/x.JPEG"], "originals")
    for split, name in ("train", "n01/x"), ("test", "n01/y"), ("train", "n02/x"):
        for level, size, mode in (10, 128, 0), (30, 32, 0), (10, 128, 1):
            path = tmp_path / f"release/{split}/{name[:3]}/{level}_shapes_mode{mode}/{name[4:]}.svg"
            path.parent.mkdir(parents=True, exist_ok=True)
            fit(originals / f"{name}.JPEG", level, mode, "primitive", seed=level).save(path, size)
    return tmp_path / "release"


def test_export_writes_the_authors_layout(store, tmp_path):
    assert main(["export", str(store.folder), str(tmp_path / "svgs"), "--workers=1"]) == 0
    names = "test/cat/{}/c", "train/cat/{}/a.jpg", "train/cat/{}/a.png", "train/dög <b>/{}/b 1"
    assert listing(tmp_path / "svgs") == sorted(f"{n.format(f'{k}_shapes_mode1')}.svg" for n in names for k in (3, 8))
    text = (tmp_path / "svgs/train/cat/3_shapes_mode1/a.png.svg").read_text()
    assert psnr(cairo(text), fit(tmp_path / "images" / NAMES[2], 3, 1).render()) > 40


def test_export_as_png(store, tmp_path):
    assert export(store, tmp_path / "pngs", 5, format="png", size=64) == 4
    assert (read_image(tmp_path / "pngs/test/cat/5_shapes_mode1/c.png") == store[0][:5].render(64)).all()


def test_export_resumes_and_replaces_nothing(store, tmp_path):
    export(store, tmp_path / "svgs")
    first, second = (tmp_path / "svgs" / name for name in listing(tmp_path / "svgs")[:2])
    first.unlink()
    assert export(store, tmp_path / "svgs") == 8 == len(listing(tmp_path / "svgs"))
    second.write_text("mine")
    with pytest.raises(FileExistsError, match="something else"):
        export(store, tmp_path / "svgs")
    assert second.read_text() == "mine"


def test_two_exports_are_never_mixed(store, tmp_path):
    export(store, tmp_path / "svgs")
    other = build(tmp_path / "images", tmp_path / "other", [3, 8], mode=1, split="1:1", split_seed=3)
    assert other.samples(other.rows("test")) != store.samples(store.rows("test"))
    with pytest.raises(FileExistsError, match="not from this store"):
        export(other, tmp_path / "svgs")
    assert len(listing(tmp_path / "svgs")) == 8


def test_images_of_one_name_each_get_a_file(make_images, tmp_path):
    store = build(make_images(["a/1/x.png", "a/2/x.png", "a/X.png", "a/x.png.jpg", "b/x.png"]), tmp_path / "store", 1)
    export(store, tmp_path / "svgs")
    assert len({name.lower() for name in listing(tmp_path / "svgs")}) == 5


def test_a_round_trip_keeps_every_level_and_the_originals(store, tmp_path):
    export(store, tmp_path / "svgs")
    back = import_svgs(tmp_path / "svgs", tmp_path / "back", originals=tmp_path / "images")
    assert back.source_digest == store.source_digest
    for level in 3, 5, 8, "raster":
        pairs = zip(HAID(back, level, None), HAID(store, level, None), strict=True)
        assert all(ours[0].tobytes() == theirs[0].tobytes() and ours[1] == theirs[1] for ours, theirs in pairs)


def test_each_level_is_its_own_run_at_one_size(release, tmp_path, capsys):
    assert main(["import", str(release), str(tmp_path / "store"), "--workers=1"]) == 0
    assert "mode 0, at 10, 30 shapes" in capsys.readouterr().out
    store = Store(tmp_path / "store")
    for level in 10, 30:
        text = (release / f"train/n02/{level}_shapes_mode0/x.svg").read_text()
        assert psnr(store[store.rows("train", level)[1]].render(), cairo(text)) > 40
        image, label = HAID(store, level)[1]
        assert label == 1 and psnr(image, cairo(text, output_width=32, output_height=24)) > 40
    with pytest.raises(StoreError, match="--originals"):
        HAID(store, "raster")[0]
    export(store, tmp_path / "again")
    assert listing(tmp_path / "again") == [name for name in listing(release) if "mode0" in name]


def test_originals_are_found_by_name_and_class(release, tmp_path):
    store = import_svgs(release, tmp_path / "store", mode=1, originals=tmp_path / "originals")
    assert (np.asarray(HAID(store, "raster")[1][0]) == read_image(tmp_path / "originals/n02/x.JPEG")).all()
    assert HAID(store, 10)[1][0].size == (32, 24)
    assert drawn(store.folder, [10], mode=1).digest() == store.digest()
    with pytest.raises(ValueError, match="holds mode 1"):
        drawn(store.folder, [10], mode=0)


def test_a_namesake_in_another_class_is_not_an_original(release, tmp_path):
    (tmp_path / "originals/n01/x.JPEG").unlink()
    store = import_svgs(release, tmp_path / "store", originals=tmp_path / "originals")
    assert (list(store.manifest.left_out), store.path(store.rows("train")[0])) == (["train/n01/x.svg"], "n02/x.JPEG")


@pytest.mark.parametrize("content", [None, "<svg", "a longer run"])
def test_an_image_with_a_bad_file_is_left_out_of_every_level_until_it_is_mended(release, tmp_path, capsys, content):
    file, command = release / "train/n01/10_shapes_mode0/x.svg", ["import", str(release), str(tmp_path / "store")]
    good = file.read_text()
    file.unlink()
    if content:
        file.write_text(content if "<" in content else (release / "train/n01/30_shapes_mode0/x.svg").read_text())
    assert main([*command, "--workers=1"]) == 1
    assert "left out train/n01/x.svg" in capsys.readouterr().err
    assert [len(HAID(tmp_path / "store", level)) for level in (10, 30)] == [1, 1]
    file.write_text(good)
    assert import_svgs(*command[1:]).digest() == import_svgs(release, tmp_path / "fresh").digest()


def test_a_damaged_level_is_imported_again(release, tmp_path):
    store = import_svgs(release, tmp_path / "store")
    digest, shard = store.digest(), store.folder / "000000.arrow"
    content = bytearray(shard.read_bytes())
    content[content.index(store[0].shapes.tobytes())] ^= 1
    shard.unlink()
    shard.write_bytes(content)
    assert import_svgs(release, store.folder).digest() == digest


def test_cifar10s_classes_are_the_first_digits(tmp_path, thumbnail):
    for name in "train/{}/010468", "train/{}/742638", "test/{}/700001", "train/{}/010468 - Copy":
        path = tmp_path / "release" / f"{name.format('10_shapes_mode0')}.svg"
        path.parent.mkdir(parents=True, exist_ok=True)
        fit(thumbnail, 10).save(path)
    store = import_svgs(tmp_path / "release", tmp_path / "store")
    assert (store.classes, HAID(store, 10).targets.tolist(), len(HAID(store, 10, "test"))) == (["0", "7"], [0, 1], 1)


def test_a_wrong_folder_or_mode_is_refused(release, store, tmp_path):
    for folder, options, message in (
        (tmp_path / "images", {}, "no SVG files"),
        (tmp_path, {}, "only the folder release"),
        (release, {"mode": 4}, "it has 0, 1"),
        (release, {"levels": [20]}, "it has 10, 30"),
        (release, {"originals": tmp_path / "images"}, "matched by name"),
    ):
        with pytest.raises(ValueError, match=message):
            import_svgs(folder, tmp_path / "new", **options)
    with pytest.raises(StoreError, match="effort fast, not imported"):
        import_svgs(release, store.folder)


def test_several_data_sets_are_not_taken_for_classes(release, tmp_path):
    shutil.copytree(release, tmp_path / "another")
    with pytest.raises(ValueError, match="too deep"):
        import_svgs(tmp_path, tmp_path / "store")


def test_a_released_imported_store_opens(tmp_path):
    store = Store(shutil.copytree(Path(__file__).parent / "stores/format-2", tmp_path / "store"))
    source = Store(Path(__file__).parent / "stores/format-1")  # it was imported from this one's export
    for level in 4, 16:
        for (ours, label), (theirs, other) in zip(HAID(store, level, None), HAID(source, level, None), strict=True):
            assert isinstance(ours, Image.Image) and label == other and psnr(ours, theirs) > 50


def test_a_short_drawing_is_not_served_as_a_higher_level(release, tmp_path, capsys):
    shutil.copy(release / "train/n01/10_shapes_mode0/x.svg", release / "train/n01/30_shapes_mode0/x.svg")
    assert main(["import", str(release), str(tmp_path / "store")]) == 1
    assert "has 10 shapes, not 30" in capsys.readouterr().err
    assert [len(HAID(tmp_path / "store", level, None)) for level in (10, 30)] == [2, 2]


def test_an_import_keeps_missing_drawings_until_it_is_told_to_prune(release, tmp_path, capsys):
    command = ["import", str(release), str(tmp_path / "store")]
    whole = import_svgs(*command[1:]).digest()
    (release / "test").rename(tmp_path / "away")
    assert main(command) == 1 and "1 missing" in capsys.readouterr().out
    assert [len(HAID(tmp_path / "store", level, None)) for level in (10, 30)] == [2, 2]
    (tmp_path / "away").rename(release / "test")
    assert main(command) == 0 and "0 added, 0 redrawn, 1 restored" in capsys.readouterr().out
    assert Store(tmp_path / "store").digest() == whole
    shutil.rmtree(release / "test")
    assert main([*command, "--prune"]) == 0 and "1 pruned, 0 missing" in capsys.readouterr().out


def test_copies_of_an_original_share_a_split_although_their_drawings_differ(make_images, tmp_path):
    originals = make_images([f"a/{n}.png" for n in range(8)])
    (folder := tmp_path / "svgs/a/2_shapes_mode0").mkdir(parents=True)
    for n in range(8):
        shutil.copy(originals / f"a/{n}.png", originals / f"a/{n + 8}.png")
        for name in n, n + 8:
            fit(originals / f"a/{name}.png", 2, seed=name).save(folder / f"{name}.svg")
    store = import_svgs(tmp_path / "svgs", tmp_path / "store", originals=originals, split="1:1")
    splits = {path: split for path, split, _ in store.samples(store.rows(None))}
    assert all(splits[f"a/{n}.png"] == splits[f"a/{n + 8}.png"] for n in range(8)) and len(store.rows("test")) == 8
