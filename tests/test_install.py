"""A plain install, in an empty environment outside the checkout."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from haidlib import Drawing, fit
from haidlib.datasets import Store
from haidlib.study.results import read_run

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.slow


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def test_the_wheel_draws_and_builds_without_torch(tmp_path, make_images):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    venv.create(tmp_path / "env", with_pip=True)
    programs = tmp_path / "env" / "bin"
    run(programs / "pip", "install", *tmp_path.glob("haidlib-*.whl"))
    assert "torch" not in run(programs / "pip", "list").stdout

    # A file in the place of Numba's folder makes the install read-only, even for root.
    (package,) = tmp_path.glob("env/lib/*/site-packages/haidlib/primitive")
    run("rm", "-r", package / "__pycache__")
    (package / "__pycache__").touch()
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "NUMBA"))}
    elsewhere = {"cwd": tmp_path, "env": clean | {"XDG_CACHE_HOME": str(tmp_path / "cache")}}

    image = make_images(["a.png", "b.png"]) / "a.png"
    assert "compiling" in run(programs / "haid", "fit", "-i", image, "-o", "a.svg", "-n", 20, **elsewhere).stderr
    assert Drawing.from_svg(tmp_path / "a.svg") == fit(image, 20, 1, size=1024)
    assert "compiling" not in run(programs / "haid", "build", "images", "store", **elsewhere).stderr
    assert Store(tmp_path / "store")[0] == fit(image, 100)
    refusal = subprocess.run([programs / "haid", "run"], capture_output=True, text=True, **elsewhere)
    assert refusal.returncode == 1 and "`study` extra" in refusal.stderr


@pytest.fixture(scope="module")
def unpacked_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, ROOT)
    return folder


@pytest.mark.parametrize("name", ["index", "runs", "best", "generator", "explorer", "caltech"])
def test_a_downloaded_chapter_runs_without_a_clone(name, unpacked_wheel, tmp_path, haid_home):
    """It reads the book that `make test-all` has built."""
    page, changed = ROOT / f"_build/html/_sources/book/{name}.ipynb", ["-y", "levels: [5, 10]"] * (name == "caltech")
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(unpacked_wheel)}}
    assert str(unpacked_wheel) in run(sys.executable, "-c", "import haidbook; print(haidbook)", **elsewhere).stdout
    run(sys.executable, "-m", "papermill", page, "done.ipynb", *changed, **elsewhere)
    if name == "caltech":
        rows = read_run(haid_home / "results", name).rows
        assert rows[["model", "epochs", "level"]].to_numpy().tolist() == [["resnet10", 6, n] for n in (5, 10, "raster")]
    if name == "index":
        assert "verdict holds" in (tmp_path / "done.ipynb").read_text()


def test_the_torch_extra_needs_nothing_else_from_the_study():
    absent = ["IPython", "loky", "papermill", "seaborn", "sklearn", "skimage", "scipy", "distributed"]
    blocking = f"import sys; sys.modules.update(dict.fromkeys({absent}))"
    run(sys.executable, "-c", f"{blocking}; import haidlib.transforms, haidlib.study.evaluation")
