"""miniImageNet, Caltech and VOC, in small imitations of their publishers' files."""

import hashlib
import shutil
import tarfile
import threading
import zipfile
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from PIL import Image

from haidlib.cli import main
from haidlib.datasets import Store, build, getting, voc
from haidlib.datasets.miniimagenet import LISTS, read_lists
from haidlib.datasets.registry import DATA_SETS
from haidlib.datasets.sources import find, location
from haidlib.study.provenance import Provenance
from haidlib.study.stores import drawn

CALTECH = [f"{label}/{label[:3]}_{n:04}.jpg" for label in ("056.dog", "198.spider", "257.clutter") for n in range(10)]
BOX = "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>"
ANNOTATION = f"""<annotation><object><name>person</name><difficult>0</difficult>{BOX.format(1, 2.5, 10, 20)}
<part><name>head</name>{BOX.format(3, 3, 4, 4)}</part></object>
<object><name>aeroplane</name><difficult>1</difficult>{BOX.format(5, 6, 32, 24)}</object></annotation>"""


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serve files as a data set's. `publish.cut` makes the server break off halfway."""

    class Handler(SimpleHTTPRequestHandler):
        def copyfile(self, source, target):
            content = source.read()
            target.write(content[: len(content) // 2] if serve.cut else content)

    def serve(name, *files):
        sums = {f"{address}/{file.name}": hashlib.md5(file.read_bytes()).hexdigest() for file in files}
        monkeypatch.setitem(DATA_SETS, name, DATA_SETS[name]._replace(downloads=sums))

    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address, serve.cut = f"http://127.0.0.1:{server.server_port}", False
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield serve
    server.shutdown()
    server.server_close()


def get(name, *folders):
    getting.get(name, *folders)
    return find(name)


def archive(folder, name):
    with tarfile.open(folder.parent / name, "w:gz" if name.endswith("gz") else "w") as tar:
        tar.add(folder, folder.name)
    return folder.parent / name


@pytest.fixture
def caltech(make_images):
    folder = make_images([*CALTECH, "056.dog/greg/stray.jpg"], "256_ObjectCategories")
    (folder / "198.spider/RENAME2").write_text("#!/bin/sh")
    return folder


def test_caltech256_is_downloaded_without_its_strays_and_split_9_to_1(caltech, publish, tmp_path, capsys):
    publish("caltech256", archive(caltech, "caltech.tar"))
    assert main(["data", "caltech256"]) == 0
    said = capsys.readouterr()
    assert "20 images of 2 classes" in said.out and "100%" in said.err
    assert main(["build", "caltech256", str(tmp_path / "store"), "--levels=1", "--workers=1"]) == 0
    store = Store(tmp_path / "store")
    assert store.classes == ["056.dog", "198.spider"] and store.labels[store.rows("test")].tolist() == [0, 1]
    assert len(store.rows("train")) == 18


def test_a_name_means_the_data_set_also_beside_its_copy(caltech, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    caltech.rename("caltech256")
    assert main(["data", "caltech256", "--from", "caltech256"]) == 0
    assert "29,780 images of 256 classes" in capsys.readouterr().err
    assert build("caltech256", "store", 1).classes == ["056.dog", "198.spider"]


@pytest.mark.parametrize("fault", ["cut", "corrupt"])
def test_a_failed_download_leaves_no_data_set_and_can_be_repeated(caltech, publish, capsys, fault):
    publish("caltech256", file := archive(caltech, "caltech.tar"))
    good, publish.cut = file.read_bytes(), fault == "cut"
    file.write_bytes(good if publish.cut else good[:-1] + b"x")
    assert main(["data", "caltech256"]) == 1
    assert "cut short or its checksum is wrong" in capsys.readouterr().err and not location("caltech256").exists()
    publish.cut = False
    file.write_bytes(good)
    assert main(["data", "caltech256"]) == 0 and len(find("caltech256").samples) == 20


def test_caltech101_comes_as_an_archive_in_an_archive(make_images, publish, tmp_path):
    folder = make_images(["ant/1.jpg", "bass/1.jpg", "BACKGROUND_Google/1.jpg"], "101_ObjectCategories")
    with zipfile.ZipFile(tmp_path / "outer.zip", "w") as outer:
        outer.write(archive(folder, "inner.tar.gz"), "caltech-101/101_ObjectCategories.tar.gz")
    publish("caltech101", tmp_path / "outer.zip")
    assert [sample.label for sample in get("caltech101").samples] == ["ant", "bass"]
    with pytest.raises(ValueError, match="is not Caltech-256"):
        get("caltech256", folder)


@pytest.mark.parametrize("name", [name for name, entry in DATA_SETS.items() if not entry.demo])
def test_a_missing_data_set_says_how_to_get_it(name):
    with pytest.raises(FileNotFoundError, match=f"haid data {name}"):
        drawn(name, [1])


def test_miniimagenet_says_what_to_get(capsys):
    assert main(["data", "miniimagenet"]) == 1
    assert "image-net.org" in capsys.readouterr().err


def test_miniimagenets_folders_are_pooled_and_split_in_each_class(make_images):
    parts = ("train", "n01"), ("val", "n02"), ("test", "n03")
    get("miniimagenet", make_images([f"{split}/{label}/{n}.jpg" for split, label in parts for n in range(10)]))
    store = drawn("miniimagenet", [1])
    for split, count in ("train", 8), ("val", 1), ("test", 1):
        assert Counter(store.labels[store.rows(split)].tolist()) == {0: count, 1: count, 2: count}


def write_lists(folder, names, line_end="\n", encoding="utf-8"):
    for file, name in zip(("train.csv", "val.csv", "test.csv"), names, strict=True):
        (folder / file).write_bytes(f"filename,label{line_end}{name},{name[:9]}{line_end}{line_end}".encode(encoding))


@pytest.mark.parametrize(
    "names",
    [
        ["n0000000100000002.jpg", "n0000000100000003.jpg", "n0000000200000001.jpg"],
        ["n00000001_10.JPEG", "n00000001_100.JPEG", "n00000002_9.JPEG"],
    ],
)
@pytest.mark.parametrize("spelling", [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_the_lists_pick_from_imagenet(make_images, tmp_path, names, spelling):
    folder = make_images([f"train/n0000000{c}/n0000000{c}_{n}.JPEG" for c in (1, 2, 3) for n in (9, 10, 100)])
    write_lists(tmp_path, names, *spelling)
    picked = [sample.path.rpartition("/")[2] for sample in get("miniimagenet", folder, tmp_path).samples]
    assert picked == ["n00000001_10.JPEG", "n00000001_100.JPEG", "n00000002_9.JPEG"]
    shutil.rmtree(folder / "train/n00000002")
    with pytest.raises(ValueError, match=f"lacks {names[2]}"):
        get("miniimagenet", folder, tmp_path)


def test_lists_are_read_as_a_spreadsheet_saves_them_and_a_cut_row_is_named(tmp_path):
    rows = 'label;filename\n"n00000001";"a.jpg";', "n00000001\tb.JPEG", "sep=,\nc.png,n00000002,checked"
    for name, text in zip(LISTS, rows, strict=True):
        (tmp_path / name).write_text(text)
    assert read_lists(tmp_path) == {"n00000001": {"a.jpg", "b.JPEG"}, "n00000002": {"c.png"}}
    (tmp_path / "val.csv").write_text("b.JPEG,n000")
    with pytest.raises(ValueError, match=r"val\.csv, line 1: 'b\.JPEG,n000'"):
        read_lists(tmp_path)


def test_all_of_imagenet_gets_the_lists_downloaded(make_images, publish, tmp_path):
    folder = make_images([f"n{c:08}/n{c:08}_5.JPEG" for c in range(101)])
    write_lists(tmp_path, [f"n{c:08}00000001.jpg" for c in (4, 5, 6)])
    publish("miniimagenet", *tmp_path.glob("*.csv"))
    assert [sample.label[-1] for sample in get("miniimagenet", folder).samples] == ["4", "5", "6"]


def test_a_flat_folder_beside_its_lists(make_images):
    names = [f"n0000000{c}00000007.jpg" for c in (1, 2, 3)]
    write_lists(folder := make_images([f"images/{name}" for name in names]), names)
    assert [sample.label[-1] for sample in get("miniimagenet", folder).samples] == ["1", "2", "3"]


@pytest.mark.parametrize(("year", "download"), [(2007, True), (2012, False)])
def test_voc_gives_class_numbers_and_boxes(make_images, publish, year, download):
    folder = make_images(["JPEGImages/a.jpg"], f"VOCdevkit/VOC{year}")
    texts = {"ImageSets/Main/val.txt": "a\n", "ImageSets/Segmentation/val.txt": "a\n", "Annotations/a.xml": ANNOTATION}
    for name, text in (texts | {"SegmentationClass/a.png": ""}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    numbers = np.resize(np.uint8([0, 15, 255]), (24, 32))
    mask = Image.fromarray(numbers)
    mask.putpalette(np.random.default_rng(0).integers(256, size=768).tolist())
    mask.save(folder / "SegmentationClass/a.png")
    publish(f"voc{year}", archive(folder.parent, "voc.tar"))
    assert main(["data", f"voc{year}", *([] if download else ["--from", str(folder)])]) == 0

    image, found = voc.masks(year, "val")[0]
    assert image.size == (32, 24) and (found.numpy() == numbers).all()
    assert {name: value.tolist() for name, value in voc.boxes(year, "val")[0][1].items()} == {
        "boxes": [[0, 1.5, 10, 20], [4, 5, 32, 24]],
        "labels": [15, 1],
        "difficult": [False, True],
    }


def test_a_copy_is_used_without_a_symbolic_link_and_may_move(caltech, haid_home, tmp_path):
    assert main(["data", "caltech256", "--from", str(caltech)]) == 0
    assert not any(path.is_symlink() for path in haid_home.rglob("*"))
    first = drawn("caltech256", [1])
    moved = caltech.rename(tmp_path / "elsewhere")
    with pytest.raises(FileNotFoundError, match=r"missing from .*256_ObjectCategories"):
        find("caltech256")
    assert main(["data", "caltech256", "--from", str(moved)]) == 0
    second = drawn("caltech256", [1])
    assert (second.folder, second.originals, second.changes) == (first.folder, moved, {})


def test_your_own_folder_goes_before_a_built_in_name(make_images, tmp_path, monkeypatch):
    make_images([f"{label}/{n}.png" for label in ("mine", "too") for n in range(3)], "demo")
    monkeypatch.chdir(tmp_path)
    for name in "demo", "./demo":
        assert build(name, "store", 1).classes == drawn(name, [1]).classes == ["mine", "too"]
        assert Provenance.of(name, drawn(name, [1])).data == "./demo"
