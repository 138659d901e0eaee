"""Reading CSV files as spreadsheets save them, and keeping text from becoming a formula there."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 200_000_000
_DELIMITERS = "\t;,"  # in a tie the earlier wins, since commas may be decimal
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_MISSING = re.compile(r"[-\u2013\u2014.?]*|#?n[./]?a\.?|<na>|nan|null|#n/?[dv]|#[\w/]+[!?]", re.IGNORECASE)
_REMARKS = re.compile(r"(?<![a-z])(note|remark|comment|observation|annotation|feedback|memo)s?(?![a-z])", re.IGNORECASE)
_NOT_TEXT = re.compile(r"'*\s*([=+@-]|\d+\s*[-/]\s*\d+\s*$)")  # a formula, or a range that would become a date


class Row(NamedTuple):
    """A line's cells, trimmed, and where it stands, for messages."""

    place: str
    cells: list[str]


def read_rows(path: Path) -> list[Row]:
    """The rows that are not blank, from UTF-8 with commas, semicolons or tabs. Lines such as `sep=;` are left out."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than {MAX_BYTES:,} bytes")
    try:
        text = path.read_text("utf-8").replace("\ufeff", "")  # files that were joined have several such marks
        readings = [_parse(text, delimiter, path) for delimiter in _DELIMITERS]
    except UnicodeDecodeError:
        raise ValueError(f'{path} is not UTF-8 text; in a spreadsheet, save it as "CSV UTF-8"') from None
    except csv.Error as error:
        raise ValueError(f"{path} is not a CSV file: {error}") from None
    return max(readings, key=lambda rows: max(Counter(len(c) for _, c in rows if len(c) > 1).values(), default=0))


def _parse(text: str, delimiter: str, path: Path) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = (Row(f"{path}, line {reader.line_num}", [unescaped(cell.strip()) for cell in cells]) for cells in reader)
    return [row for row in rows if any(row.cells) and not row.cells[0].lower().startswith("sep=")]


def read_records(path: Path, required: Collection[str]) -> list[tuple[str, dict[str, str]]]:
    """Each row below the heading that names the `required` columns: its place, and its cells by lower-case name."""
    rows, records = read_rows(path), []
    names: list[str] = []
    for place, cells in rows:
        if set(required) <= set(lowered := [cell.lower() for cell in cells]):
            names = lowered
            for name in (name for name, count in Counter(names).items() if name and count > 1):
                raise ValueError(f"{place}: the column {name!r} is there twice")
        elif names:
            if any(cells[len(names) :]):
                raise ValueError(f"{place} has more cells than the heading; text with a comma needs quotes")
            padded = cells + [""] * len(names)
            records.append((place, {name: cell for name, cell in zip(names, padded, strict=False) if name}))
        elif sum(map(bool, cells)) >= max(len(required), 3):  # more than a title
            raise ValueError(f"{place} is no heading with the columns {', '.join(required)}, and has none above it")
    if not names:
        raise ValueError(f"{path} has no heading with the columns {', '.join(required)}")
    return records


def number(cell: str) -> float | None:
    """The number in a cell, with a decimal point or comma, if it holds one."""
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def is_missing(cell: str) -> bool:
    """Return whether a cell is blank, or holds what people, R and spreadsheets write for no value, such as `NA`."""
    return bool(_MISSING.fullmatch(cell))


def names_remarks(heading: str) -> bool:
    """Return whether a column's heading says that it holds free remarks, as `Notes` and `my_comment` do."""
    return bool(_REMARKS.search(heading))


def escaped(text: str) -> str:
    """Text that a spreadsheet will leave as it is. `read_rows` gives it back."""
    return f"'{text}" if _NOT_TEXT.match(text) else text


def unescaped(cell: str) -> str:
    """Reverse `escaped`."""
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell) else cell
