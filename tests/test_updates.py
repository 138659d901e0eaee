"""A store while its folder changes: missing, renamed and copied files, damage, and stores of haidlib 0.4.0."""

import json
import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from helpers import rmse
from PIL import Image, ImageCms

from haidlib import fit
from haidlib.cli import main
from haidlib.datasets import HAID, Store, StoreError, StoreWarning, build, builder, writer
from haidlib.datasets.misreading import was_misread
from haidlib.primitive.settings import Settings
from haidlib.study.stores import drawn

pytestmark = pytest.mark.filterwarnings("ignore::haidlib.datasets.StoreWarning")
NAMES = [f"{split}/{label}/{n}.png" for split in ("test", "train") for label in ("cat", "dog") for n in range(3)]


def classes(count, first=0):
    return [f"{label}/{n}.png" for label in "ab" for n in range(first, first + count)]


def splits_of(store):
    return {path: split for path, split, _ in store.samples(store.rows(None))}


def edit_manifest(folder, change):
    change(manifest := json.loads((folder / "store.json").read_text()))
    (folder / "store.json").write_text(json.dumps(manifest))


def as_released(folder):
    """Take away what haidlib 0.4.0 did not write."""
    edit_manifest(folder, lambda fields: [fields.pop(name) for name in ("set_aside", "unchecked", "shard_count")])
    (folder / "splits.json").unlink(missing_ok=True)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def run(tmp_path, folder, capsys):
    """Run `haid build`, and return its status and all that it said."""

    def run(*options):
        status = main(["build", str(tmp_path / "images"), str(folder), "--levels=2,4", "--quiet", *options])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("absent", ["test", "train", "train/cat", "test/dog/1.png"])
def test_missing_images_are_kept_and_left_out_until_they_return(make_images, run, folder, tmp_path, absent):
    images, gone = make_images(NAMES), [name for name in NAMES if name.startswith(absent)]
    (images / absent).rename(tmp_path / "disk")
    (images / absent).symlink_to(tmp_path / "disk")
    assert "12 added, 0 redrawn, 0 missing" in run()[1]
    whole = Store(folder).digest()
    (tmp_path / "disk").rename(tmp_path / "unmounted")
    for _ in range(2):
        status, said = run()
        assert status == 1 and f"{len(gone)} missing" in said and gone[0] in said and "--prune" in said
    assert Store(folder).missing == gone and len(list(Store(folder))) == 12 - len(gone)
    assert {len(list(HAID(folder, level, None))) for level in (2, 4, "raster")} == {12 - len(gone)}
    (tmp_path / "unmounted").rename(tmp_path / "disk")
    status, said = run()
    assert status == 0 and f"0 added, 0 redrawn, {len(gone)} restored, 0 missing" in said
    assert Store(folder).digest() == whole


def test_only_prune_deletes_drawings(make_images, run, folder):
    images = make_images(NAMES)
    drawings = [drawing.shapes.tobytes() for drawing in build(images, folder, [2, 4])]

    def kept():
        return [any(one in shard.read_bytes() for shard in folder.glob("*.arrow")) for one in drawings[:3]]

    (images / NAMES[0]).unlink()
    (images / NAMES[1]).write_text("cut short")
    with pytest.warns(StoreWarning, match="2 missing images"):
        build(images, folder, [2, 4])
    assert kept() == [True, True, True]
    (images / NAMES[1]).unlink()
    status, said = run("--prune")
    assert status == 0 and "2 pruned, 0 missing" in said and kept() == [False, False, True]


def test_copies_share_a_split_also_across_classes_and_builds(make_images, run, folder, tmp_path):
    images = make_images(classes(10))
    clean = splits_of(build(images, tmp_path / "clean", 1, split="1:1"))
    for pattern in "{}/{} (copy).png", "b/{}-{}.png":
        for name in classes(10):
            shutil.copy(images / name, images / pattern.format(name[0], name[2]))
        status, said = run("--split=1:1")
        found = splits_of(Store(folder))
        assert status == 0 and "identical copies" not in said and clean.items() < found.items()
        assert all(found[pattern.format(name[0], name[2])] == clean[name] for name in clean)


def test_a_renamed_image_keeps_its_drawing_and_its_split(make_images, run, folder):
    images = make_images(classes(10))
    run("--split=1:1")
    before = {(images / path).read_bytes(): split for path, split in splits_of(Store(folder)).items()}
    for n in reversed(range(10)):  # each takes the name of the next
        (images / f"a/{n}.png").rename(images / f"a/{n + 1}.png")
    (images / "b").rename(images / "c")
    assert "0 added, 0 redrawn, 20 moved, 0 missing" in run("--split=1:1")[1]
    store = Store(folder)
    assert {(images / path).read_bytes(): split for path, split in splits_of(store).items()} == before
    assert store.classes == ["a", "c"] and all(store[row] == fit(store.original(row), 4) for row in range(20))


def test_a_file_follows_its_split_folder_and_an_edited_one_is_redrawn(make_images, run, folder):
    images = make_images(NAMES)
    run()
    (images / "train/cat/0.png").rename(images / "test/dog/9.png")
    Image.new("RGB", (9, 9), "red").save(images / NAMES[0])
    assert "0 added, 1 redrawn, 1 moved, 0 missing" in run()[1]
    assert Store(folder).digest() == build(images, folder.with_name("fresh"), [2, 4]).digest()


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("accident", ["cut", "flip", "remove", "absent class"])
def test_splits_outlive_an_accident(make_images, run, folder, tmp_path, accident, released):
    for first in 0, 7, 14:  # grown in steps, it has other splits than a new store would
        before = splits_of(build(images := make_images(classes(7, first)), folder, [2, 4], split="1:1"))
    assert before != splits_of(build(images, tmp_path / "fresh", 1, split="1:1"))
    if released:
        as_released(folder)
    if accident == "absent class":
        (images / "a").rename(tmp_path / "away")
        run("--split=1:1")
        (tmp_path / "away").rename(images / "a")
    for shard in list(folder.glob("*.arrow")) if accident != "absent class" else ():
        content = shard.read_bytes()
        shard.unlink()
        if accident != "remove":
            shard.write_bytes(content[:-900] if accident == "cut" else content[:-20] + b"?" + content[-19:])
    status, said = run("--split=1:1")
    if released and accident == "remove":
        assert "are chosen again" in said
    else:
        assert status == 0 and "warning" not in said and splits_of(Store(folder)) == before


def test_the_stores_of_a_notebook_agree_after_renames_and_absences(make_images, tmp_path):
    images = make_images(classes(10))
    before = splits_of(drawn(images, [1]))
    for name in before:
        (images / name).rename(images / name.replace(".png", "x.png"))
    expected = {name.replace(".png", "x.png"): split for name, split in before.items()}
    assert splits_of(drawn(images, [1], mode=1)) == splits_of(drawn(images, [1])) == expected


def test_a_notebook_does_not_test_on_training_images_while_a_split_is_absent(make_images, capsys):
    images = make_images(NAMES)
    drawn(images, [1])
    shutil.rmtree(images / "test")
    assert drawn(images, [1]).splits == drawn(images, [1], mode=1).splits == ["train"]
    assert "warning: 6 missing images" in capsys.readouterr().err


def test_an_update_that_is_killed_at_any_write_loses_nothing(make_images, folder, tmp_path, monkeypatch):
    images, rename, copies = make_images(classes(6)), Path.replace, []
    monkeypatch.setattr(writer, "SHARD_BYTES", 300)
    build(images, folder, 4, split="1:1")
    (images / "a/0.png").unlink()
    (images / "a/1.png").rename(images / "b/moved.png")
    Image.new("RGB", (9, 9), "red").save(images / "b/2.png")

    def copy_first(path, target):
        copies.append(shutil.copytree(folder, tmp_path / f"killed-{len(copies)}"))
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copy_first)
        whole = build(images, folder, 4, split="1:1")
    for copy in copies:
        resumed = build(images, copy, 4, split="1:1")
        assert (resumed.digest(), resumed.missing) == (whole.digest(), ["a/0.png"])


def test_an_unknown_kind_of_shape_is_never_served(make_images, run, folder, tmp_path, capsys):
    packed = build(make_images(NAMES), folder, [2, 4]).table["drawing"][0].as_py()
    changed, shard = packed[4:-1] + b"\x09", folder / "000000.arrow"
    content = shard.read_bytes().replace(packed, struct.pack("<I", zlib.crc32(changed)) + changed)
    shard.unlink()
    shard.write_bytes(content)
    for command in ["info", str(folder)], ["export", str(folder), str(tmp_path / "svgs")]:
        assert main(command) == 1 and "unknown kind 9; if a newer haidlib" in capsys.readouterr().err
    with pytest.raises(StoreError, match="unknown kind"):
        HAID(folder, 2, "test")[0]
    assert "1 redrawn" in run()[1] and main(["info", str(folder)]) == 0


@pytest.mark.parametrize("released", [False, True])
def test_a_manifest_that_lost_a_shard_is_damaged(make_images, run, folder, monkeypatch, released):
    monkeypatch.setattr(writer, "SHARD_BYTES", 300)
    whole = build(make_images(NAMES), folder, [2, 4]).digest()
    if released:
        as_released(folder)
    edit_manifest(folder, lambda fields: fields["shards"].popitem())
    with pytest.raises(StoreError, match="lost a shard"):
        Store(folder)
    assert run()[0] == 0 and Store(folder).digest() == whole


@pytest.mark.parametrize("levels", [[4, 160], [16], [4, 16, 32]])
@pytest.mark.parametrize("kind", ["format-1", "format-2", "budget"])
def test_a_manifest_with_other_levels_is_damaged(make_images, folder, kind, levels, capsys):
    if kind == "budget":
        build(make_images(NAMES), folder, [4, 16], budget="entropy")
    else:
        shutil.copytree(Path(__file__).parent / "stores" / kind, folder)
    edit_manifest(folder, lambda fields: fields["settings"].update(levels=levels))
    assert main(["info", str(folder)]) == 1 and "not drawn for its levels" in capsys.readouterr().err


def save_as_phone(pixels, path, **options):
    """Store the pixels on their side, with the EXIF tag that sets them upright."""
    exif = Image.Exif()
    exif[0x0112] = 6
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.rot90(pixels)).save(path, exif=exif, quality=95, **options)


@pytest.fixture
def sideways(make_images, folder, photo, monkeypatch):
    """A store as 0.4.0 left it: it turned two photographs twice, but not one with a colour profile."""
    images, profile = make_images(["plain.jpg"]), ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    save_as_phone(photo[:30, :60], images / "phone.jpg")
    save_as_phone(photo[30:60, :60], images / "phone.png")
    save_as_phone(photo[:30, :50], images / "profiled.jpg", icc_profile=profile)
    with monkeypatch.context() as patch:
        turn = Image.Transpose.ROTATE_270
        patch.setattr(
            builder, "fit", lambda image, n, **_: fit(image.transpose(turn) if image.width == 60 else image, n)
        )
        build(images, folder, [2, 4])
    as_released(folder)
    return images


@pytest.mark.parametrize("absent_at_first", [False, True])
def test_a_build_redraws_what_was_misread_and_nothing_else(sideways, run, folder, tmp_path, absent_at_first):
    if absent_at_first:
        for name in "phone.jpg", "plain.jpg":
            (sideways / name).rename(tmp_path / name)
        assert "0 added, 1 redrawn, 2 missing" in run()[1]
        for name in "phone.jpg", "plain.jpg":
            (tmp_path / name).rename(sideways / name)
    assert f"0 added, {2 - absent_at_first} redrawn" in run()[1]
    assert [image.size for image, _ in HAID(folder, 4)] == [(60, 30), (60, 30), (32, 24), (50, 30)]
    assert "0 added, 0 redrawn, 0 missing" in run()[1] and main(["info", str(folder)]) == 0


@pytest.mark.parametrize(
    ("extension", "channels", "expected"),
    [("avif", 3, True), ("webp", 3, True), ("png", 3, True), ("png", 4, False), ("tif", 3, False)],
)
def test_which_files_with_an_orientation_were_misread(tmp_path, extension, channels, expected):
    """The answers are those of release 0.4.0, whose drawings of such files were compared with today's."""
    save_as_phone(np.full((8, 12, channels), 99, np.uint8), path := tmp_path / f"photo.{extension}")
    assert was_misread(path.read_bytes()) == expected


def test_a_user_who_only_opens_a_misread_store_is_told(sideways, folder, capsys):
    assert main(["info", str(folder)]) == 1 and "phone.jpg, phone.png. Run" in capsys.readouterr().err
    with pytest.warns(StoreWarning, match=r"phone\.jpg"):
        HAID(folder, 4)
    with pytest.raises(StoreError, match=r"phone\.jpg"):
        drawn(folder, [4])


def test_a_store_of_an_older_generator_is_not_mixed_with_new_drawings(sideways, run, folder, monkeypatch):
    before = Store(folder).digest()
    monkeypatch.setattr(Settings, "version", 99)
    status, said = run()
    assert status == 1 and "build it anew" in said and said.strip().endswith(": phone.jpg, phone.png")
    assert Store(folder).digest() == before


def test_phone_photographs_with_copies_in_prefixed_splits(run, folder, tmp_path, photo):
    images, upright = tmp_path / "images", {}
    for n, name in enumerate(f"seg_{name.replace('png', 'jpg')}" for name in NAMES):
        upright[name] = photo[10 * n : 10 * n + 32, 60:108]
        save_as_phone(upright[name], images / name)
    for source, copy in (
        ("seg_train/cat/0.jpg", "seg_train/cat/0 (copy).jpg"),
        ("seg_train/dog/1.jpg", "seg_test/dog/9.jpg"),
    ):
        shutil.copy(images / source, images / copy)
        upright[copy] = upright[source]
    status, said = run("--levels=50")
    assert status == 0 and "14 added" in said and "1 validation or test images have identical copies" in said
    store = Store(folder)
    assert store.samples(store.rows(None)) == [(name, *name[4:].split("/")[:2]) for name in sorted(upright)]
    for name, (drawing, _), (raster, _) in zip(
        sorted(upright), HAID(store, 50, None), HAID(store, "raster", None), strict=True
    ):
        assert rmse(raster, upright[name]) < 5
        assert rmse(drawing, upright[name]) < 0.6 * rmse(drawing, upright[name][::-1, ::-1])
