"""A survey as one static page, with the key to its answers."""

import base64
import hashlib
import io
import json
from collections.abc import Collection, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from PIL import Image

from haidlib.csv_files import escaped, read_records
from haidlib.files import atomic_write
from haidlib.tables import to_csv

PAGE, KEY, ANSWERS = "survey.html", "key.csv", "answers"
COLUMNS = "participant", "position", "picture", "answer"
_TO_LETTERS = str.maketrans("0123456789abcdef", "bcdghkmnpqrstvwx")  # a spreadsheet would take 12e3 for a number


class Picture(NamedTuple):
    """What a participant sees, and the facts that only the key holds."""

    image: Image.Image
    facts: Mapping[str, Any]

    @property
    def code(self) -> str:
        """Its name in the page and in the answers, which says nothing about it."""
        content = json.dumps(dict(self.facts)).encode() + self.image.tobytes()
        return hashlib.sha256(content).hexdigest()[:12].translate(_TO_LETTERS)

    def address(self) -> str:
        """Return the picture as a data URL. Drawings and photographs take the same format."""
        Image.frombytes("RGB", self.image.size, self.image.tobytes()).save(file := io.BytesIO(), "JPEG", quality=90)
        return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()


class Survey(NamedTuple):
    """One question, asked of each picture in one of the `forms`. `choices` has each answer's wording."""

    instructions: str
    question: str
    choices: Mapping[str, str]
    forms: Sequence[Sequence[Picture]]
    groups: Mapping[str, Sequence[str]] = {}  # optional questions about the participant, with their answers

    @property
    def name(self) -> str:
        """A digest of its forms."""
        return hashlib.sha256(str([[one.code for one in form] for form in self.forms]).encode()).hexdigest()[:8]

    def key(self) -> pd.DataFrame:
        """Tabulate what each picture's code stands for."""
        forms = enumerate(self.forms, 1)
        return pd.DataFrame(
            {"picture": one.code, "form": number, **one.facts} for number, form in forms for one in form
        )

    def page(self) -> str:
        """Return the page's HTML."""
        pictures = {one.code: one for form in self.forms for one in form}
        taken = {"", *COLUMNS, *self.key()}
        content = {
            "instructions": self.instructions,
            "question": self.question,
            "choices": [{"value": escaped(value), "words": words} for value, words in self.choices.items()],
            "groups": [_group(name, options, taken) for name, options in self.groups.items()],
            "columns": COLUMNS,
            "name": self.name,
            "pictures": {code: pictures[code].address() for code in sorted(pictures)},
            "forms": [sorted(one.code for one in form) for form in self.forms],
        }
        template = files(__package__).joinpath(PAGE).read_text("utf-8")
        return template.replace('"CONTENT"', json.dumps(content).replace("<", "\\u003c"))

    def save(self, folder: Path) -> None:
        """Write the page, the key and an empty folder for the answers. Another survey's key is never replaced."""
        page, key = self.page(), self.key()
        if (folder / KEY).exists():
            if {row["picture"] for _, row in read_records(folder / KEY, ["picture"])} != set(key["picture"]):
                raise FileExistsError(f"{folder} holds another survey: name a new folder, or set build to false")
        else:
            (folder / ANSWERS).mkdir(parents=True, exist_ok=True)
            with atomic_write(folder / KEY) as file:
                file.write(to_csv(key))
        with atomic_write(folder / PAGE) as file:
            file.write(page.encode())


def _group(name: str, options: Sequence[str], taken: Collection[str]) -> dict[str, Any]:
    if str(name).strip().lower() in taken:
        raise ValueError(f"a group cannot be called {name!r}")
    if not isinstance(options, list | tuple) or not options or not all(isinstance(one, str) for one in options):
        raise ValueError(f"the group {name!r} takes texts in a list, not {options!r}; quote numbers, yes and no")
    words = [{"value": escaped(option), "words": option} for option in options]
    return {"words": str(name), "value": escaped(str(name)), "options": words}
