"""The manual's examples work as they stand."""

import re
import shlex
from pathlib import Path

import pytest
from PIL import Image

from haidlib.cli import main

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/fit.md",
        "docs/store.md",
        "docs/data.md",
        pytest.param("docs/study.md", marks=pytest.mark.slow),
    ],
)
def test_examples(page, photo, make_images, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "cat.jpg", "face.png":
        Image.fromarray(photo).save(name)
    make_images(["cat/a.jpg", "dog/b.jpg"], "photos")
    text = (ROOT / page).read_text()
    commands, programs = (
        re.findall(r"^haid ((?:fit|build(?! mini)|info|export|import) .*)", text, re.M),
        re.findall(r"```python\n(.*?)```", text, re.S),
    )
    assert commands or programs
    for command in commands:
        assert main(shlex.split(command, comments=True)) == 0
    for program in programs:
        exec(program, {"__name__": "__main__"})
