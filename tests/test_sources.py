import hashlib
import pickle
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from torchvision.datasets import CIFAR10

from haidlib import read_image
from haidlib.cli import main
from haidlib.datasets.layout import read_folder
from haidlib.datasets.sources import image_folder


@pytest.fixture
def published(tmp_path, monkeypatch):
    """Five images in the layout of CIFAR-10's archive, at the address that torchvision will fetch."""
    pixels = np.random.default_rng(0).integers(256, size=(5, 32, 32, 3), dtype=np.uint8)
    flat = pixels.transpose(0, 3, 1, 2).reshape(5, -1)
    parts = {
        "data_batch_1": {"data": flat[:3], "labels": [1, 0, 1]},
        "test_batch": {"data": flat[3:], "labels": [0, 1]},
        "batches.meta": {"label_names": ["airplane", "automobile"]},
    }
    archive = tmp_path / "cifar.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        for name, part in parts.items():
            (tmp_path / name).write_bytes(pickle.dumps(part))
            tar.add(tmp_path / name, f"{CIFAR10.base_folder}/{name}")
    md5 = {name: hashlib.md5((tmp_path / name).read_bytes()).hexdigest() for name in [*parts, archive.name]}
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(CIFAR10, "url", f"http://127.0.0.1:{server.server_port}/{archive.name}")
    monkeypatch.setattr(CIFAR10, "tgz_md5", md5[archive.name])
    monkeypatch.setattr(CIFAR10, "train_list", [["data_batch_1", md5["data_batch_1"]]])
    monkeypatch.setattr(CIFAR10, "test_list", [["test_batch", md5["test_batch"]]])
    monkeypatch.setitem(CIFAR10.meta, "md5", md5["batches.meta"])
    yield archive, pixels
    server.shutdown()
    server.server_close()


def test_the_download_becomes_a_folder_of_the_same_pixels(published):
    assert main(["data", "cifar10"]) == 0
    folder = image_folder("cifar10")
    samples = sorted(read_folder(folder).samples, key=lambda sample: sample.path[-9:])
    assert [sample.split for sample in samples] == ["train"] * 3 + ["test"] * 2
    assert [sample.label[:4] for sample in samples] == ["auto", "airp", "auto", "airp", "auto"]
    assert (np.stack([read_image(folder / sample.path) for sample in samples]) == published[1]).all()


def test_a_corrupt_download_leaves_no_data_set(published, capsys):
    published[0].write_bytes(b"cut")
    assert main(["data", "cifar10"]) == 1
    assert "--from FOLDER" in capsys.readouterr().err
    with pytest.raises(FileNotFoundError, match="haid data cifar10"):
        image_folder("cifar10")


def test_another_folder_is_not_taken_for_cifar10(make_images, capsys):
    assert main(["data", "cifar10", "--from", str(make_images(["train/a/1.png", "test/a/2.png"]))]) == 1
    assert "is not CIFAR-10" in capsys.readouterr().err


def test_the_demo_data_has_ten_classes_in_both_splits():
    samples = read_folder(image_folder("demo")).samples
    assert len(samples) == 800 and len({(sample.split, sample.label) for sample in samples}) == 20
