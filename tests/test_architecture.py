"""Imports run one way, and the chapters show their method."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import jupytext
import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["haidlib.primitive", "haidlib.datasets", "haidlib.study", "haidlib.planning", "haidbook"]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.py"))


def imports(path):
    package = ".".join(path.relative_to(ROOT).parent.parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", range(4))
def test_a_layer_imports_none_above_it(layer):
    for path in (ROOT / LAYERS[layer].replace(".", "/")).rglob("*.py"):
        assert not [name for name in imports(path) if name.startswith(tuple(LAYERS[layer + 1 :]))], path


def test_nothing_imports_another_librarys_private_names():
    """The kernels' compiler is the exception, and has a test of its own."""
    for path in [*ROOT.glob("haidlib/study/*.py"), *ROOT.glob("haidbook/**/*.py"), *NOTEBOOKS]:
        assert not [name for name in imports(path) if "._" in name.replace(".__", "")], path


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_chapters_code_is_visible_in_short_cells(path):
    for cell in (cell for cell in jupytext.read(path).cells if cell.cell_type == "code"):
        tags = set(cell.metadata.get("tags", ()))
        assert "hide-input" not in tags and len(cell.source.splitlines()) <= 40, cell.source
        assert not (
            tags & {"remove-input", "remove-cell"} and ("run_trials(" in cell.source or "train(" in cell.source)
        )
