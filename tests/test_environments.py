"""make, conda and Docker get their packages and their Python from pyproject.toml, or agree with it."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from ctypes.macholib import dyld
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
ON_PYPI = {"pytorch": "torch", "matplotlib-base": "matplotlib"}
STUDY = PROJECT["optional-dependencies"]["study"]


def required(lines, python):
    wanted = (
        one for one in map(Requirement, lines) if not one.marker or one.marker.evaluate({"python_version": python})
    )
    return {one.name: one.specifier for one in wanted}


@pytest.mark.parametrize("minor", range(10, 16))
def test_make_pip_and_conda_agree_on_the_pythons_of_the_study(minor):
    python, works = f"3.{minor}", minor in (11, 12, 13)
    code = f"import runpy, sys; sys.version_info = (3, {minor}, 1); runpy.run_path('scripts/check_python.py')"
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, "3.11, 3.12 or 3.13" in result.stderr) == ((0, False) if works else (1, True))
    conda = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"][0]
    assert (python in Requirement(conda).specifier) == works
    is_stopped = "needs.python.3.11.to.3.13" in str(required(STUDY, python)["cairosvg"])
    assert (python in Requirement("python" + PROJECT["requires-python"]).specifier and not is_stopped) == works


@pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX shell")
def test_the_advice_for_homebrew_lets_python_find_cairo(tmp_path, monkeypatch):
    """cairocffi calls `find_library`, which on macOS is `dyld_find`, and that runs anywhere."""
    (tmp_path / "brew/lib").mkdir(parents=True)
    (tmp_path / "brew/lib/libcairo.dylib").touch()
    (tmp_path / "brew/brew").write_text(f"#!/bin/sh\necho {tmp_path}/brew\n")
    (tmp_path / "brew/brew").chmod(0o755)
    for program in "sh", "id", "false", "mkdir", "ln":
        (tmp_path / "brew" / program).symlink_to(shutil.which(program))
    options = {"env": {"PATH": str(tmp_path / "brew"), "HOME": str(tmp_path)}, "capture_output": True, "text": True}
    advice = subprocess.run(["sh", ROOT / "scripts/ensure.sh", "cairo", "false"], **options).stderr.splitlines()[-1]
    subprocess.run(["sh", "-c", advice.partition(": ")[2]], check=True, **options)
    folders = [
        folder.replace(os.path.expanduser("~/lib"), f"{tmp_path}/lib") for folder in dyld.DEFAULT_LIBRARY_FALLBACK
    ]
    monkeypatch.setattr(dyld, "DEFAULT_LIBRARY_FALLBACK", folders)
    assert Path(dyld.dyld_find("libcairo.dylib", env={})).samefile(tmp_path / "brew/lib/libcairo.dylib")


def test_the_conda_environment_has_the_study_extra():
    *listed, from_pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    lines = [re.sub(r"\b=\b", "==", line) for line in listed + from_pip["pip"] if not line.startswith("-")]
    conda = {ON_PYPI.get(one.name, one.name): one.specifier for one in map(Requirement, lines)}
    plain, pinned = required(PROJECT["dependencies"], "3.11"), required(STUDY, "3.11")
    assert set(conda) == {"python", "pip", *plain, *pinned}
    assert all(conda[name] == least for name, least in plain.items())
    assert all(str(pin).removeprefix("==") in conda[name] for name, pin in pinned.items())


def test_the_image_installs_only_the_project_and_drops_root():
    text = (ROOT / "Dockerfile").read_text()
    assert re.findall(r"pip install .* (\S+) \\", text) == ['".[study]"']
    assert re.findall(r"^USER (\d+)", text, re.M) == ["1000"]
