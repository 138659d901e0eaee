"""`haid info` without a store, and `haid clean`. Each filling of the home ends with its process."""

import os
import subprocess
import sys

import pytest

from haidlib.cli import main
from haidlib.datasets import build
from haidlib.study.stores import drawn

FILL = """
import sys
from haidlib.study.stores import drawn
from haidlib.study.trials import grid, run_trials

def brightness(model):
    return {"value": 1}

drawn(sys.argv[1], [2, 4])
run_trials(brightness, grid(model="tiny"))
print("ready", flush=True)
sys.stdin.read()
"""


@pytest.fixture
def filling(make_images, haid_home):
    folder = make_images([f"{label}/{number}.png" for label in "ab" for number in range(10)], "pets")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", FILL, folder], **pipes) as process:
        assert process.stdout.readline()
        for name in "surveys/one/answers/a.csv", "downloads/caltech-101.zip", "results/mine.json", "data/mine/a.png":
            (haid_home / name).parent.mkdir(parents=True, exist_ok=True)
            (haid_home / name).write_text("{}")
        assert main(["data", "imagewoof", "--from", str(folder)]) == 0
        (haid_home / "data/caltech101").symlink_to(folder)
        yield process, folder


def files(*folders):
    return {path for folder in folders for path in folder.rglob("*") if path.is_file() and "locks" not in path.parts}


@pytest.mark.slow
def test_the_home_is_listed_and_only_what_can_be_made_again_goes(filling, haid_home, make_images, capsys):
    process, folder = filling
    assert main(["info"]) == 0
    said = capsys.readouterr().out
    assert "pets, fast effort, mode 0, levels 2, 4, 20 images (in use)" in said
    assert "1 trial of brightness with tiny" in said and f"Imagewoof, in {folder}" in said

    before = files(haid_home, folder)
    assert main(["clean", "--yes"]) == 0
    assert before - files(haid_home, folder) == {haid_home / "downloads/caltech-101.zip"}

    process.communicate()
    before, splits = files(haid_home, folder), next(haid_home.glob("stores/*/splits.json")).read_bytes()
    for options in [], ["--dry-run"], ["--yes", "--older-than", "1"]:
        assert main(["clean", *options]) == 0 and files(haid_home, folder) == before
    assert "of drawing on one core" in capsys.readouterr().out

    folder.rename(away := folder.with_name("away"))
    assert main(["clean", "stores", "--yes"]) == 0 and "cannot be drawn again" in capsys.readouterr().out
    away.rename(folder)
    assert main(["clean", "stores", "trials", "data", "--yes"]) == 0
    gone = {path.relative_to(haid_home).parts[0] + path.suffix for path in before - files(haid_home, folder)}
    assert gone - {"trials"} == {"stores.arrow", "trials.json", "trials.npz"}  # a lock has no suffix
    assert len(drawn(folder, [2, 4])) == 20 and next(haid_home.glob("stores/*/splits.json")).read_bytes() == splits


def test_an_empty_home(capsys):
    assert main(["info"]) == main(["clean"]) == 0 and "Nothing can go" in capsys.readouterr().out
    assert main(["clean", "surveys"]) == 1


def write(home, *names):
    for name in names:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("{}")


def test_what_haid_did_not_put_there_stays(haid_home):
    write(haid_home, "downloads/thesis.pdf", "trials/notes.txt", "trials/best/weights.pt", "failed/a.txt")
    write(haid_home, "data/cifar10.old/a.png", "data/caltech101.zip")
    before = files(haid_home)
    assert main(["clean", "downloads", "trials", "failed", "data", "--yes"]) == 0 and files(haid_home) == before


def test_linked_data_stays_even_inside_the_home(haid_home):
    write(haid_home, "data/cifar10/train/a/1.png", "data/cifar10/train/b/1.png")
    assert main(["data", "imagewoof", "--from", str(haid_home / "data/cifar10")]) == 0
    before = files(haid_home)
    assert main(["clean", "data", "--yes"]) == 0 and files(haid_home) == before


def test_old_trials_go_beside_a_new_one(haid_home, capsys):
    old, new = "trials/" + "a" * 20, "trials/" + "b" * 20
    write(haid_home, f"{old}/row.json", f"{new}/row.json")
    os.utime(haid_home / old, (0, 0))
    assert main(["clean", "--older-than", "30", "--yes"]) == 0 and "1 of 2" in capsys.readouterr().out
    assert files(haid_home) == {haid_home / new / "row.json"}


def test_a_store_stays_if_any_image_is_gone_and_may_go_if_one_has_changed(make_images, haid_home):
    folder = make_images([f"{number}.png" for number in range(9)])
    store = build(folder, haid_home / "stores/mine", [1]).folder
    (folder / "1.png").rename(folder / "1.away")
    assert main(["clean", "--yes"]) == 0 and any(store.glob("*.arrow"))
    (folder / "1.away").rename(folder / "1.png")
    (folder / "0.png").write_bytes((folder / "1.png").read_bytes())
    assert main(["clean", "--yes"]) == 0 and not any(store.glob("*.arrow"))


def test_a_store_in_use_stays_when_the_stores_are_on_another_disk(make_images, haid_home, tmp_path):
    (tmp_path / "disk").mkdir()
    haid_home.mkdir(exist_ok=True)
    (haid_home / "stores").symlink_to(tmp_path / "disk")
    store = build(make_images(["a.png"]), haid_home / "stores/mine", [1])
    subprocess.run([sys.executable, "-m", "haidlib", "clean", "--yes"], check=True)
    assert len(store[0]) == 1
