"""A plain install, in an empty environment outside the checkout."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from haidlib import Drawing, fit
from haidlib.datasets import Store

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
