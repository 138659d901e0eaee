"""conda and Docker get their packages from pyproject.toml, or agree with it."""

import re
import tomllib
from pathlib import Path

import yaml
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
ON_PYPI = {"pytorch": "torch", "matplotlib-base": "matplotlib"}


def test_the_conda_environment_has_the_study_extra():
    *listed, from_pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    lines = [re.sub(r"\b=\b", "==", line) for line in listed + from_pip["pip"] if not line.startswith("-")]
    conda = {ON_PYPI.get(one.name, one.name): one.specifier for one in map(Requirement, lines)}
    plain, pinned = (
        {one.name: one.specifier for one in map(Requirement, lines)}
        for lines in (PROJECT["dependencies"], PROJECT["optional-dependencies"]["study"])
    )
    assert set(conda) == {"python", "pip", *plain, *pinned} and conda["python"] == PROJECT["requires-python"]
    assert all(conda[name] == least for name, least in plain.items())
    assert all(str(pin).removeprefix("==") in conda[name] for name, pin in pinned.items())


def test_the_image_installs_only_the_project_and_drops_root():
    text = (ROOT / "Dockerfile").read_text()
    assert re.findall(r"pip install .* (\S+) \\", text) == ['".[study]"']
    assert re.findall(r"^USER (\d+)", text, re.M) == ["1000"]
