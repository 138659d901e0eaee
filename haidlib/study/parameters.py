"""A notebook's parameters, and checking the values that a profile or a user gives them."""

import ast
import difflib
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

import yaml

if TYPE_CHECKING:
    from nbformat import NotebookNode


def check_name(what: str, name: str, known: Collection[str]) -> None:
    """Refuse an unknown name, and suggest the nearest."""
    if name not in known:
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(sorted(known))}"
        raise ValueError(f"unknown {what} {name!r}; {hint}")


def defaults(notebook: "NotebookNode") -> dict[str, Any]:
    """The assignments in the cell tagged `parameters`."""
    source = "\n".join(cell.source for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    found = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                try:
                    found[name] = ast.literal_eval(value)
                except ValueError:
                    raise ValueError(f"the default of the parameter {name} must be a plain value") from None
    return found


def typed(values: Mapping[str, Any], known: Mapping[str, Any]) -> dict[str, Any]:
    """The values, each with the type of its default. Text is read as a user would type it."""
    result = {}
    for name, value in values.items():
        check_name("parameter", name, known)
        try:
            result[name] = _like(known[name], value)
        except (ValueError, TypeError, yaml.YAMLError):
            hint = "; text with ? : # or a comma in it needs quotes" if isinstance(known[name], dict) else ""
            raise ValueError(f"the parameter {name} takes a value like {known[name]!r}, not {value!r}{hint}") from None
    return result


def _like(default: Any, value: Any) -> Any:
    if isinstance(default, list):
        if isinstance(value, str):
            value = yaml.safe_load(f"[{value.strip().removeprefix('[').removesuffix(']')}]")
        items = value if isinstance(value, list) else [value]
        if not items and default:
            raise ValueError
        return [_like(default[0], item) for item in items] if len(set(map(type, default))) == 1 else items
    if isinstance(default, str):
        if value is None or isinstance(value, list | dict):
            raise ValueError
        return str(value)
    if isinstance(default, float):
        return float(value)  # YAML takes 1e-3 for text
    if isinstance(value, str):
        value = yaml.safe_load(value)
    if default is not None and type(value) is not type(default):
        raise ValueError
    return value
