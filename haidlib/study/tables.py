"""Data frames as CSV files."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from ..csv_files import escaped, number, read_rows


def to_csv(table: pd.DataFrame, **options: Any) -> bytes:
    """A table's file, in which text stays text for a spreadsheet."""
    safe = table.copy()
    for name in table.select_dtypes(["object", "str"]):
        safe[name] = table[name].map(lambda cell: escaped(cell) if isinstance(cell, str) else cell)
    return safe.rename(columns=lambda name: escaped(str(name))).to_csv(index=False, **options).encode()


def read_csv(path: Path) -> pd.DataFrame:
    """A table that `to_csv` wrote. A column of numbers is numeric, and `level` may mix them with names."""
    names, *rows = (row.cells for row in read_rows(path))
    table = pd.DataFrame(rows, columns=names, dtype=object)
    for name, cells in table.items():
        if all(not cell or number(cell) is not None for cell in cells):
            table[name] = pd.to_numeric(cells.str.replace(",", "."))
        elif name == "level":
            table[name] = cells.map(as_level)
    return table


def as_level(text: str) -> int | str:
    """A number of shapes, with any separator of thousands, or a name such as "raster"."""
    return int(re.sub(r"\D", "", text)) if re.fullmatch(r"\d+(\D\d{3})*", text) else text
