"""Which files `haid fit` reads, and which it writes for each."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..folders import image_paths
from ..primitive.saving import SUFFIXES, file_type

STREAM = "-"
_NAME = "{name}"
_FIELD = re.compile(r"\{name\}|%%|%\d{0,2}d")


class Input(NamedTuple):
    """An image, and what {name} stands for."""

    path: str
    name: str


class Output:
    """One -o: a file, a pattern of files, a folder or standard output."""

    def __init__(self, text: str) -> None:
        if text != STREAM and (
            text.endswith(("/", os.sep)) or (os.path.isdir(text) and Path(text).suffix.lower() not in SUFFIXES)
        ):
            text = os.path.join(text.replace("%", "%%"), f"{_NAME}.svg")
        self.text, self.is_stream, self.is_named = text, text == STREAM, _NAME in text
        suffix = ".svg" if self.is_stream else file_type(Path(text))
        self.is_svg = suffix == ".svg"
        self.has_frames = suffix != ".gif" and any(field.endswith("d") for field in _FIELD.findall(text))

    def path(self, name: str, frame: int) -> Path:
        """The file for one frame of one image. A name that looks like a field stays as it is."""
        fields = {_NAME: name, "%%": "%"}
        return Path(_FIELD.sub(lambda field: fields.get(field[0]) or field[0] % frame, self.text))


def find_inputs(texts: Sequence[str], on_error: Callable[[OSError], object]) -> list[Input]:
    """The images that the -i name. Those that would share a name keep their suffixes in it."""
    found: dict[str, str] = {}
    for text in texts:
        if not os.path.isdir(text):
            found[text] = "stdin" if text == STREAM else Path(text).name
        elif names := list(image_paths(Path(text), on_error)):
            found |= {os.path.join(text, name): name for name in names}
        else:
            on_error(OSError(f"{text} holds no images"))
    stems = {path: name.removesuffix(PurePosixPath(name).suffix) for path, name in found.items()}
    uses = Counter(stem.casefold() for stem in stems.values())
    return [Input(path, stem if uses[stem.casefold()] == 1 else found[path]) for path, stem in stems.items()]


class Clashes:
    """Refuses outputs that would destroy an input, under whatever name, or each other."""

    def __init__(self, inputs: Iterable[str]) -> None:
        self._protected = {_identity(0 if path == STREAM else path) for path in inputs} - {None}
        self._owners: dict[str, Input] = {}

    def check(self, image: Input, path: Path) -> None:
        """Claim a path for one of an image's outputs."""
        if _identity(path) in self._protected:
            raise ValueError(f"the output {path} is an input; write elsewhere, or first remove an earlier output")
        if (owner := self._owners.setdefault(os.path.abspath(path).casefold(), image)) != image:
            raise ValueError(f"{owner.path} and {image.path} would both go to {path}")


def _identity(file: str | Path | int) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_dev, status.st_ino
