"""Which files `haid fit` reads, and which it writes for each."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..files import check_writable
from ..folders import image_paths
from ..primitive.saving import file_type

STREAM = "-"
_NAME = "{name}"
_FIELD = re.compile(r"\{name\}|%%|%\d{0,2}d")


class Input(NamedTuple):
    """An image, and what {name} stands for."""

    path: str
    name: str


class Output:
    """One -o."""

    def __init__(self, text: str) -> None:
        if text != STREAM and (text.endswith(("/", os.sep)) or (os.path.isdir(text) and not Path(text).suffix)):
            text = os.path.join(text.replace("%", "%%"), f"{_NAME}.svg")
        self.text, self.is_stream, self.is_named = text, text == STREAM, _NAME in text
        is_gif = not self.is_stream and file_type(Path(text)) == ".gif"
        self.has_frames = not is_gif and any(field.endswith("d") for field in _FIELD.findall(text))
        self.folder = Path(os.path.dirname(text.partition(_NAME)[0])).resolve()

    def path(self, name: str, frame: int) -> Path:
        """The file for one frame of one image. A name that looks like a field stays as it is."""
        fields = {_NAME: name, "%%": "%"}
        return Path(_FIELD.sub(lambda field: fields.get(field[0]) or field[0] % frame, self.text))


def find_inputs(texts: Sequence[str], outputs: Sequence[Output]) -> list[Input]:
    """The images that the -i name. Those that would share a name keep their suffixes in it."""
    found: dict[str, str] = {}
    for text in texts:
        found |= (
            _in_folder(text, outputs) if os.path.isdir(text) else {text: "stdin" if text == STREAM else Path(text).name}
        )
    stems = {path: name.removesuffix(PurePosixPath(name).suffix) for path, name in found.items()}
    uses = Counter(stem.casefold() for stem in stems.values())
    inputs = [Input(path, stem if uses[stem.casefold()] == 1 else found[path]) for path, stem in stems.items()]
    for output in outputs:
        if len(inputs) > 1 and not output.is_named:
            raise ValueError(f"several images cannot all go to {output.text}; name a folder/, or put {_NAME} in it")
    first: dict[str, str] = {}
    for path, name in inputs:
        if first.setdefault(name.casefold(), path) != path:
            raise ValueError(
                f"{first[name.casefold()]} and {path} would have the same output; give their common folder"
            )
    return inputs


def _in_folder(text: str, outputs: Sequence[Output]) -> dict[str, str]:
    """The images below a folder, but not those in an output folder inside it."""
    root = Path(text).resolve()
    inner = [f"{output.folder.relative_to(root).as_posix()}/" for output in outputs if root in output.folder.parents]
    found = {os.path.join(text, name): name for name in image_paths(root) if not name.startswith(tuple(inner))}
    if not found:
        raise ValueError(f"{text} holds no images")
    return found


class Guard:
    """Refuses outputs that would destroy an input, under whatever name."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._inputs = {_identity(0 if path == STREAM else path) for path in paths} - {None}

    def check(self, path: Path, make_folder: bool) -> None:
        """Raise an error unless the path may be written."""
        if _identity(path) in self._inputs:
            raise ValueError(f"the output {path} is an input; name another file")
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        check_writable(path)


def _identity(file: str | Path | int) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_dev, status.st_ino
