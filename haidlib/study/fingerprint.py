"""The identity of a trial: a digest of its parameters, its data and its code."""

import dis
import functools
import hashlib
import importlib
import inspect
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from os import PathLike
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import torch

from ..datasets import HAID, Store

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_DATA_PACKAGES = ("haidlib.primitive", "haidlib.datasets")  # a store's content speaks for these


def fingerprint(value: object) -> str:
    """A digest that changes with a value, and with all code and globals that its functions use.

    Installed libraries count by name. Comments, docstrings and line numbers do not count.
    """
    digest = hashlib.sha256()
    for part in _parts(value, {}):
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return digest.hexdigest()[:20]


def _parts(value: Any, open_values: dict[int, int]) -> Iterator[str | bytes]:
    if id(value) in open_values:  # it refers to itself
        yield f"again {open_values[id(value)]}"
    elif value is None or isinstance(value, str | bytes | int | float | complex | PathLike | np.generic | range):
        yield repr(value)
    elif isinstance(value, np.ndarray) and value.dtype != object:
        yield from (f"{value.dtype} {value.shape}", value.tobytes())
    else:
        members = _members(value)
        yield f"{type(value).__name__} {len(members)}"
        for member in members:
            yield from _parts(member, open_values | {id(value): len(open_values)})


def _members(value: Any) -> list:
    match value:
        case tuple() if hasattr(value, "_fields"):  # a named one, which may have methods
            return [type(value), *value]
        case list() | tuple():
            return list(value)
        case dict():
            return list(value.items())
        case set() | frozenset():
            return sorted(map(fingerprint, value))
        case Store():  # a picture stands for the code that renders or reads it
            return [value.digest(), value[0].render()]
        case HAID():
            content = value.store.source_digest if value.level == "raster" else value.store.digest(int(value.level))
            return [
                content,
                value.split,
                value.size,
                value.subset,
                value.length,
                value.transform,
                type(value),
                np.asarray(value.image(0)),
            ]
        case torch.Tensor():
            return [str(value.dtype), list(value.shape), value.detach().cpu().flatten().view(torch.uint8).numpy()]
        case ModuleType():
            return [value.__name__]
        case FunctionType() | type() if not _is_editable(value):
            wrapped = [value.__wrapped__] if hasattr(value, "__wrapped__") else []
            return [value.__module__, value.__qualname__, *wrapped]
        case FunctionType():
            return _function_members(value)
        case type():
            return [value.__bases__, *(item for item in vars(value).items() if _is_behaviour(*item))]
        case MethodType():
            return [value.__func__, value.__self__]
        case staticmethod() | classmethod() | functools._lru_cache_wrapper():
            return [value.__wrapped__]
        case property():
            return [value.fget]
    try:  # whatever a worker process would be sent
        reduced = value.__reduce_ex__(4)
    except TypeError:
        return [type(value)]
    return (
        [reduced]
        if isinstance(reduced, str)
        else [list(part) if isinstance(part, Iterator) else part for part in reduced]
    )


def _is_editable(value: FunctionType | type | ModuleType) -> bool:
    module = inspect.getmodule(
        value.__code__ if isinstance(value, FunctionType) and hasattr(value, "__wrapped__") else value
    )
    name, file = getattr(module, "__name__", "__main__"), getattr(module, "__file__", None)
    if name == "__main__" or name.startswith("haidlib."):
        return not name.startswith(_DATA_PACKAGES)
    return file is not None and not file.startswith(_INSTALLED)


def _is_behaviour(name: str, member: object) -> bool:
    return isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))


def _function_members(function: FunctionType) -> list:
    code, scope = function.__code__, function.__globals__
    steps = list(_steps(code))
    used = {name: scope[name] for step, name in steps if step in ("LOAD_GLOBAL", "LOAD_NAME") and name in scope}
    modules = [value for value in used.values() if isinstance(value, ModuleType)]
    for name in (name for step, name in steps if step == "IMPORT_NAME"):
        with suppress(ImportError, ValueError):  # it is optional, or relative
            modules.append(importlib.import_module(name))
    attributes = [name for step, name in steps if step in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")]
    for module in filter(_is_editable, modules):
        used |= {f"{module.__name__}.{name}": vars(module)[name] for name in attributes if name in vars(module)}
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    return [steps, code.co_varnames, function.__defaults__, function.__kwdefaults__, cells, used]


def _steps(code: CodeType) -> Iterator[tuple[str, Any]]:
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            yield from _steps(step.argval)
        else:
            yield step.opname, step.argval
