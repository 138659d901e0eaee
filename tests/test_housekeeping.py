"""`haid info` without a store, and `haid clean`. Each filling of the home ends with its process."""

import subprocess
import sys

import pytest

from haidlib.cli import main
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
        for name in "surveys/one/answers/a.csv", "downloads/archive.tar", "results/mine.json", "data/mine/a.png":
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
    assert before - files(haid_home, folder) == {haid_home / "downloads/archive.tar"}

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
