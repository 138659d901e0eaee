"""A notebook's parameters, and checking the values that a profile or a user gives them."""

import ast
import difflib
import math
import re
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

import yaml

from ..yaml_text import Unquoted, read_yaml

if TYPE_CHECKING:
    from nbformat import NotebookNode

_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NESTED_DEFAULTS = {"data": "", "mode": "", "compiled": False}  # the types of these names inside a dictionary
# Limits go by a parameter's name, so a notebook's other parameters may be zero, negative or repeated.
_POSITIVE = re.compile(
    r"(\w+_)?(batch_size|learning_rate|levels?)|(ssd_|photo_|toy_)?(epochs|sizes?)|anchors|budgets|colour_precision"
    r"|commands|crop|depth|detections|dimensions|draws|each|embedded|groups|inks|paths|per_file|photographs|points"
    r"|precisions|regions|sample|shapes|shares|side|steps|stride|width"
)
_NOT_NEGATIVE = re.compile(r"(\w+_)?(images|seeds?)|channels|classes|gradient_step|least_side|longest|speckle")
_DISTINCT = re.compile(
    r"(\w+_)?(levels|seeds)|budgets|classes|dimensions|efforts|encoders|ensemble|heads|judges|models|modes|points"
    r"|precisions|shares|sizes"
)


def check_name(what: str, name: str, known: Collection[str]) -> None:
    """Refuse an unknown name, and suggest the nearest."""
    if name not in known:
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(sorted(known))}"
        raise ValueError(f"unknown {what} {name!r}; {hint}")


def defaults(notebook: "NotebookNode") -> dict[str, Any]:
    """Return the assignments in the cell tagged `parameters`."""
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
    """Give each value the type of its default in `known`, and check its range. Text is read as a user types it."""
    result = {}
    for key, value in values.items():
        check_name("parameter", name := str(key), known)
        try:
            result[name] = _distinct(name, _convert(name, _read_text(value, known[name]), known[name]))
        except (ValueError, yaml.YAMLError) as error:
            cause = "text with ? : # or a comma in it needs quotes" if isinstance(error, yaml.YAMLError) else error
            expected = f"the parameter {name} takes a value like {known[name]!r}"
            raise ValueError(f"{expected}, not {value!r}: {cause}") from None
    return result


def _read_text(value: Any, default: Any) -> Any:
    """Read a list or a dictionary that was typed as one text. A list needs no brackets."""
    if isinstance(value, str) and isinstance(default, list):
        return read_yaml(f"[{value.strip().removeprefix('[').removesuffix(']')}]")
    return read_yaml(value) if isinstance(value, str) and isinstance(default, dict | None) else value


def _convert(name: str, value: Any, default: Any) -> Any:
    """Convert a value to the type of its default. A default of None leaves the type to the value."""
    if isinstance(default, list) or (default is None and isinstance(value, list)):
        if default and value == []:
            raise ValueError("it is empty")
        items = value if isinstance(value, list) else [value]
        return [_convert(name, item, _example(default or [])) for item in items]
    if isinstance(default, dict | None) and isinstance(value, dict):
        return {str(key): _entry(str(key), item, default or {}) for key, item in value.items()}
    if default is None:
        return _infer(name, value) if isinstance(value, str) else value
    if isinstance(value, list | dict | None) or not isinstance(default, str | int | float):
        raise ValueError("it is empty" if value is None else "it has another type")
    if isinstance(default, bool):
        if str(value).lower() not in _BOOLEANS:
            raise ValueError("write true or false")
        return _BOOLEANS[str(value).lower()]
    return str(value) if isinstance(default, str) else _number(name, str(value).strip(), type(default), default)


def _example(values: list) -> Any:
    """Return one of the values if all have the same type, or else None."""
    return values[0] if len(set(map(type, values))) == 1 else None


def _distinct(name: str, value: Any) -> Any:
    if isinstance(value, list) and _DISTINCT.fullmatch(name) and any(value.count(item) > 1 for item in value):
        raise ValueError(f"{name} lists a value twice")
    return value


def _entry(key: str, value: Any, default: dict) -> Any:
    """Convert one value of a dictionary. Its key stands for the parameter's name."""
    example = (_NESTED_DEFAULTS | default).get(key, _example(list(default.values())))
    if example is None and isinstance(value, Unquoted) and value.lower() in ("yes", "no", "on", "off"):
        raise ValueError(f"write true or false for {key}, or put {value} in quotes")
    return _distinct(key, _convert(key, value, example))


def _infer(name: str, text: str) -> Any:
    """Read text whose type no default gives. Under a numeric name, what begins like a number must be one."""
    is_numeric = _POSITIVE.fullmatch(name) or _NOT_NEGATIVE.fullmatch(name)
    is_unquoted = isinstance(text, Unquoted)
    if (is_unquoted and _NUMBER.fullmatch(text)) or (is_numeric and re.match(r"[-+.0-9]|(nan|inf)$", text.lower())):
        return _number(name, text, int if text.lstrip("+-").isdigit() else float, None)
    return _BOOLEANS[text.lower()] if is_unquoted and text.lower() in ("true", "false") else str(text)


def _number(name: str, text: str, kind: type, default: float | None) -> float:
    if not _NUMBER.fullmatch(text) or not math.isfinite(float(text)):
        raise ValueError(f"{text} is not a finite decimal number without leading zeros or separators")
    if kind is int and not text.lstrip("+-").isdigit():
        raise ValueError(f"{text} is not written as a whole number")
    number = kind(text)
    if number != default and number <= 0 and _POSITIVE.fullmatch(name):
        raise ValueError(f"{name} must be above 0")
    if number != default and number < 0 and _NOT_NEGATIVE.fullmatch(name):
        raise ValueError(f"{name} must be 0 or more")
    return number
