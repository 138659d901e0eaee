"""Reading the files that participants send back."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from haidlib.csv_files import is_missing, names_remarks, number, read_records

from .page import ANSWERS, COLUMNS, KEY, PAGE

_REQUIRED = "participant", "picture", "answer"
_TELLING = 8  # pictures in the same order, which chance does not give
_SYSTEM_FILES = "thumbs.db", "desktop.ini"


class Answers(NamedTuple):
    """A row for each answer, with the key's facts about its picture. `groups` are its columns about the participant."""

    table: pd.DataFrame
    groups: list[str]
    notes: list[str]  # on repeated and unfinished answers, and on columns of remarks


def read_answers(folder: Path, allowed: Collection[str]) -> Answers:
    """Read all files in a survey's folder of answers. An answer that arrives twice counts once, if both agree."""
    key = {row["picture"]: row for _, row in read_records(folder / KEY, ["picture", "form", "image"])}
    found: dict[tuple[str, str], tuple[str, dict[str, str]]] = {}
    questions, repeats = _questions(folder / PAGE), 0
    remarks: set[str] = set()
    for place, row in _records(folder / ANSWERS):
        row["answer"], row["participant"] = _checked(place, row, key, allowed), row["participant"].casefold()
        row = {name: _composed(name, value) for name, value in row.items() if _is_given(name, value, questions)}
        remarks |= {name for name in row if name not in questions and names_remarks(name)}
        row = {name: value for name, value in row.items() if name not in remarks}
        earlier, first = found.setdefault((row["participant"], key[row["picture"]]["image"]), (place, row))
        for name in (name for name, value in row.items() if first.get(name, value) != value):
            raise ValueError(f"{place} and {earlier} are one participant's on one image, but differ in {name!r}")
        first |= row
        repeats += earlier != place
    rows = [row for _, row in found.values()]
    facts = list(next(iter(key.values())))
    groups = list(dict.fromkeys(name for row in rows for name in row if name not in COLUMNS))
    for name in set(groups) & set(facts):
        raise ValueError(f"the answers have a column {name!r}, which is the key's; give it another name")
    table = pd.DataFrame([row | key[row["picture"]] for row in rows], columns=[*COLUMNS[:2], "answer", *groups, *facts])
    _check_copies(table)
    if "level" in table:
        table["level"] = table["level"].map(_as_level).astype(object)
    remarks |= {name for name in groups if name not in questions and _holds_remarks(table, name)}
    table, groups = table.drop(columns=list(remarks), errors="ignore"), [name for name in groups if name not in remarks]
    for name in groups:
        table[name] = _for_each_participant(table, name)
    size = sum(row["form"] == "1" for row in key.values())
    unfinished = int((table["participant"].value_counts() < size).sum())
    notes = [f"{repeats:,} answers came twice, and count once."] * bool(repeats)
    notes += [f"{unfinished} of the participants left pictures out."] * bool(unfinished)
    notes += [f'The column "{name}" is read as remarks, and not as a group.' for name in sorted(remarks)]
    return Answers(table, groups, notes)


def _questions(page: Path) -> dict[str, set[str]]:
    """Return the page's questions about the participant, by the name of their column, with the options of each."""
    text = page.read_text("utf-8").partition('"groups": ')[2] if page.exists() else ""
    groups = json.JSONDecoder().raw_decode(text or "[]")[0]
    return {group["words"].strip().lower(): {option["words"] for option in group["options"]} for group in groups}


def _is_given(name: str, value: str, questions: Mapping[str, Collection[str]]) -> bool:
    """Return whether a cell holds a value. `NA` is one only where the page offers it, as for North America."""
    return name == "answer" or not is_missing(value) or (value != "" and value in questions.get(name, ()))


def _composed(name: str, value: str) -> str:
    """Return typed text with its accents in one Unicode form. An answer keeps the survey's own spelling."""
    return value if name == "answer" else unicodedata.normalize("NFC", value)


def _holds_remarks(table: pd.DataFrame, column: str) -> bool:
    """Return whether a column holds phrases that stand beside single answers, and that no two participants share."""
    people, written = table[column].groupby(table["participant"]), table.dropna(subset=column)
    is_sparse = (people.count() < people.size()).all() and not (people.nunique() == 1).all()
    is_shared = (written["participant"].groupby(written[column].str.casefold()).nunique() > 1).any()
    return is_sparse and not is_shared and written[column].str.contains(" ").any()


def _records(folder: Path) -> Iterator[tuple[str, dict[str, str]]]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__MACOSX")) or path.name.lower() in _SYSTEM_FILES:
            continue
        if path.is_dir():
            yield from _records(path)
        else:
            if path.suffix.lower() not in (".csv", ".tsv", ".txt"):
                raise ValueError(f'{path} is not a CSV file; save it as "CSV UTF-8", or move it out of the folder')
            if not (records := read_records(path, _REQUIRED)):
                raise ValueError(f"{path} holds no answers")
            yield from records


def _checked(place: str, row: dict[str, str], key: Collection[str], allowed: Collection[str]) -> str:
    """Return a row's answer, as `allowed` spells it."""
    if is_missing(row["participant"]):
        raise ValueError(f"{place} names no participant")
    if row["picture"] not in key:
        raise ValueError(f"{place}: the picture {row['picture']!r} is not of this survey")
    value = number(row["answer"])
    for answer in allowed:
        if answer.casefold() == row["answer"].casefold() or (value is not None and value == number(answer)):
            return answer
    raise ValueError(f"{place}: the answer {row['answer']!r} is none of {', '.join(allowed)}")


def _check_copies(table: pd.DataFrame) -> None:
    """Each person gets an order of their own, so two with the same one are one."""
    shown = table.dropna(subset="position").astype(str)
    orders = (shown["position"] + shown["picture"]).groupby(shown["participant"]).agg(frozenset)
    for _, same in orders.groupby(orders, sort=False):
        if len(same) > 1 and len(same.iloc[0]) >= _TELLING:
            raise ValueError(f"the answers of {same.index[0]!r} and {same.index[1]!r} are copies; remove one's")


def _for_each_participant(table: pd.DataFrame, group: str) -> pd.Series:
    """A group need be typed in only one of a participant's rows. Its first spelling stands for all."""
    given = table[group].str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)
    given = given.groupby(given.str.casefold()).transform("first").groupby(table["participant"])
    for participant in given.nunique().loc[lambda counts: counts > 1].index:
        raise ValueError(f"the participant {participant!r} has more than one {group!r}; head remarks with `notes`")
    return given.transform("first")


def _as_level(text: str) -> int | str:
    """Read a number of shapes, with any separator of thousands, or a name such as "raster"."""
    return int(re.sub(r"\D", "", text)) if re.fullmatch(r"\d+(\D\d{3})*", text) else text
