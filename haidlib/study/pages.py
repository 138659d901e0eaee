"""Turning an executed notebook into a page of the book, which a reader can download and run."""

import ast
from collections.abc import Mapping
from typing import Any

import nbformat

_INSTALLING = """\
This notebook needs haidlib with its `study` extra, and nothing else from the project. In a clone, run
`pip install ".[study]"`. Elsewhere, as on Colab, upload the wheel that `pip wheel --no-deps .` makes in a clone, run
`pip install "haidlib-<version>-py3-none-any.whl[study]"`, and restart the kernel."""


def as_page(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Remove this machine's warnings and timings, and write the run's settings into the cell of parameters.

    papermill replaces its own cell of settings as a whole, so a later run that changed one would lose the others.
    """
    parameters = notebook.metadata["papermill"]["parameters"]
    notebook.metadata["papermill"] = {"parameters": parameters}
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", ())]
    for cell in notebook.cells:
        if "parameters" in cell.metadata.setdefault("tags", []):
            cell.source = _with_values(cell.source, parameters)
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for name in "papermill", "execution":
            cell.metadata.pop(name, None)
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell(_INSTALLING, metadata={"tags": ["remove-cell"]}))
    return notebook


def _with_values(source: str, values: Mapping[str, Any]) -> str:
    """Give the assignments in a cell these values, and keep its comments."""
    lines = source.encode().splitlines(keepends=True)  # the parser counts columns in bytes
    for statement in reversed(ast.parse(source).body):
        match statement:
            case ast.Assign([ast.Name(name)], old) | ast.AnnAssign(ast.Name(name), _, ast.expr() as old):
                if name in values and old.end_lineno and values[name] != ast.literal_eval(old):
                    before, after = lines[old.lineno - 1][: old.col_offset], lines[old.end_lineno - 1]
                    new = before + repr(values[name]).encode() + after[old.end_col_offset :]
                    lines[old.lineno - 1 : old.end_lineno] = [new]
    return b"".join(lines).decode()
