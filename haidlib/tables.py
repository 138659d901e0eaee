"""Data frames as CSV files, which are read back with the types that their columns had."""

import csv
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from .csv_files import escaped, unescaped

_IDENTIFIERS = "commit", "trial", "digest"  # hexadecimal, and now and then all digits
_WRITTEN_NUMBER = re.compile(r"-?((0|[1-9]\d*)([.,]\d+)?([eE][+-]\d+)?|inf)")  # as pandas writes one
_TRUTH = {"true": True, "false": False}


def to_csv(table: pd.DataFrame, **options: Any) -> bytes:
    """Return a table's file, in which text stays text for a spreadsheet. The `options` are those of pandas."""
    safe = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        safe[name] = table[name].map(lambda cell: escaped(cell) if isinstance(cell, str) else cell)
    return safe.rename(columns=lambda name: escaped(str(name))).to_csv(index=False, **options).encode()


def column_types(table: pd.DataFrame) -> dict[str, str]:
    """Return each column's type: "number", "boolean", "text", or "mixed" if it has both numbers and names."""
    names = {"boolean": "boolean", "mixed": "mixed", "mixed-integer": "mixed"}
    names |= dict.fromkeys(["integer", "floating", "mixed-integer-float", "empty"], "number")
    kinds = {str(name): pd.api.types.infer_dtype(cells.dropna().tolist()) for name, cells in table.items()}
    return {name: names.get(kind, "text") for name, kind in kinds.items()}


def read_csv(path: Path, types: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Read a table that `to_csv` wrote, also after a spreadsheet has saved it with semicolons or tabs.

    `types` are its `column_types`. A column without one is numeric only if every cell is spelt as we write numbers.
    """
    try:
        heading = path.read_text("utf-8-sig").partition("\n")[0]
        is_as_written = types is not None and len(next(csv.reader([heading]))) == len(types)
        separator = "," if is_as_written else max(",;\t", key=heading.count)
        cells = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)
        cells = cells[(cells != "").any(axis=1)].reset_index(drop=True).map(unescaped).rename(columns=unescaped)
        return pd.DataFrame(
            {name: _typed(column, (types or {}).get(name) or _likely_type(column)) for name, column in cells.items()}
        )
    except pd.errors.EmptyDataError:
        return pd.DataFrame()
    except UnicodeDecodeError:
        raise ValueError(f'{path} is not UTF-8 text; in a spreadsheet, save it as "CSV UTF-8"') from None
    except ValueError as error:
        raise ValueError(f"{path} is not the table that was recorded: {error}") from None


def _likely_type(cells: pd.Series) -> str:
    filled = cells[cells != ""]
    if cells.name in _IDENTIFIERS:
        return "text"
    if all(_WRITTEN_NUMBER.fullmatch(cell) for cell in filled):
        return "number"
    if all(cell in ("True", "False") for cell in filled):
        return "boolean"
    return "mixed" if cells.name == "level" else "text"


def _typed(cells: pd.Series, kind: str) -> pd.Series:
    if kind == "number":
        return pd.Series([_number(cell) if cell else float("nan") for cell in cells])
    if kind == "boolean":
        return cells.map(lambda cell: _TRUTH.get(cell.lower()))
    if kind == "mixed":
        return pd.Series([_number(cell) if _WRITTEN_NUMBER.fullmatch(cell) else cell for cell in cells], dtype=object)
    return cells


def _number(cell: str) -> float:
    return int(cell) if cell.removeprefix("-").isdecimal() else float(cell.replace(",", "."))
