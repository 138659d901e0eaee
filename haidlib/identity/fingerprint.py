"""The identity of a trial: a digest of its parameters, its data and its code.

Two things make up the code. One is the source of every editable module that imports can reach, which covers a call
in any form. The other is the functions and values in memory that the trial reads, which covers a notebook's own
code, a value that was changed at run time, and a module whose file was edited after its import.
"""

import hashlib
import importlib.util
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import torch

from ..datasets import HAID, Store
from . import bytecode
from .source_code import find_module, is_editable, reachable_sources, source_digest, submodules

_WEIGHTS = (".safetensors", ".pt", ".pth", ".ckpt")


class Dependency(NamedTuple):
    """A value in a module or, without a `name`, the module's source."""

    module: str
    name: str
    digest: str


class Identity(NamedTuple):
    """A digest, and the dependencies that went into it."""

    digest: str
    dependencies: list[Dependency]


class DifferentCodeError(ValueError):
    """A worker process has other code or values than the process that sent it a trial."""


_confirmed: set[Dependency] = set()  # each is checked once, since a trial may go on to fill a module's cache


def fingerprint(value: object) -> str:
    """Return a digest that changes with a value, and with all code and globals that its functions can reach.

    Installed libraries count by name. Comments, docstrings and line numbers do not count.
    """
    return identify(value).digest


def identify(value: object) -> Identity:
    """Return a value's fingerprint, with the dependencies that another process must share to compute with it."""
    walk, found = _Walk(), set()
    digest = walk.digest(value)
    while walk.pending:
        module, name, member = walk.pending.pop()
        found.add(Dependency(module, name, walk.digest(member)))
    for text in walk.strings if walk.computes_imports else ():  # any text may name a module, or begin its name
        walk.modules += submodules(find_module(text[:-1])) if text.endswith(".") else [find_module(text)]
    found |= {Dependency(module, "", source) for module, source in reachable_sources(walk.modules).items()}
    return Identity(_hash(digest, repr(sorted(found)))[:20], sorted(found))


def check_same_code(dependencies: list[Dependency]) -> None:
    """Raise `DifferentCodeError` unless this process has the same modules, with the same values in them.

    A value that names a device may differ, because each machine chooses its own.
    """
    for dependency in sorted(set(dependencies) - _confirmed):
        module, name, expected = dependency
        spec = find_module(module)
        if spec is None:  # such code is sent along with the trial
            continue
        value = getattr(_import(module), name, None) if name else None
        is_device = isinstance(value, str | torch.device) and str(value).partition(":")[0] in ("cpu", "cuda")
        if not is_device and expected != (_Walk().digest(value) if name else source_digest(spec)):
            raise DifferentCodeError(
                f"the workers have another version of {f'{module}.{name}' if name else module}; restart the kernel "
                "and the workers after an edit, and pass values that change at run time as parameters"
            )
        _confirmed.add(dependency)


class _Walk:
    """Digests values, and collects the globals and modules that their functions refer to."""

    def __init__(self) -> None:
        self.pending: list[tuple[str, str, Any]] = []  # globals to digest, each with its module's name and its own
        self.modules: list[ModuleSpec | None] = []
        self.strings: set[str] = set()
        self.computes_imports = False
        self._seen: set[tuple[int, str]] = set()

    def digest(self, value: Any, parents: tuple[int, ...] = ()) -> str:
        if id(value) in parents:
            return f"parent {parents.index(id(value))}"
        if isinstance(value, str | Path):
            self.strings.add(str(value))
            function = [self.digest(named, parents)] if (named := _named_function(str(value))) else []
            return _hash(repr(value), *function, *map(_file_digest, _model_files(str(value))))
        if value is None or isinstance(value, bytes | int | float | complex | np.generic | range):
            return _hash(repr(value))
        if isinstance(value, np.ndarray) and value.dtype != object:
            return _hash(f"{value.dtype} {value.shape}", value.tobytes())
        digests = [self.digest(member, (*parents, id(value))) for member in self._members(value)]
        return _hash(type(value).__name__, *(sorted(digests) if isinstance(value, set | frozenset) else digests))

    def _members(self, value: Any) -> list:
        if isinstance(value, FunctionType):
            return self._function(value) if self._include(value.__globals__) else _library_function(value)
        if isinstance(value, type):
            if not self._include(_module_globals(value)):
                return [value.__module__, value.__qualname__]
            return [type(value), value.__bases__, *(item for item in vars(value).items() if _is_behaviour(*item))]
        if isinstance(value, ModuleType):  # it is passed around, so any part of it may be used
            if self._include(vars(value)):
                self.modules += submodules(value.__spec__)
            self._read_module(value, set())
            return [value.__name__]
        if "__wrapped__" in getattr(value, "__dict__", ()) and not self._include(_module_globals(type(value))):
            return [type(value), value.__wrapped__]  # a library's decorator, whose cache does not count
        return _data_members(value)

    def _include(self, scope: Mapping[str, Any]) -> bool:
        """Say whether a module's globals are those of editable code, and if so count its source."""
        name = scope.get("__name__", "__main__")
        spec = None if name == "__main__" else scope.get("__spec__") or find_module(name.partition(".")[0])
        self.modules.append(spec)
        return spec is None or is_editable(spec)

    def _read(self, scope: Mapping[str, Any], name: str, value: Any) -> None:
        if (id(scope), name) not in self._seen:
            self._seen.add((id(scope), name))
            self.pending.append((scope.get("__name__", "__main__"), name, value))

    def _function(self, function: FunctionType) -> list:
        code, scope = list(bytecode.steps(function.__code__)), function.__globals__
        words = {argument for _, argument in code if isinstance(argument, str)}
        self.computes_imports |= not words.isdisjoint(bytecode.IMPORTERS)
        for name, members in bytecode.imports(code):
            self._read_import(_import(name, scope.get("__package__")), members, words)
        paths = list(bytecode.global_names(code))
        if any(path[0] in ("globals", "eval", "exec") or path[:2] == ["sys", "modules"] for path in paths):
            paths += [[name] for name in sorted(scope) if name in words or isinstance(scope[name], FunctionType | type)]
        modules = [self._follow(scope, path, words) for path in paths if path[0] in scope]
        instructions = [step[1] if step[0] == "LOAD_CONST" else repr(step).encode() for step in code]
        defaults = [function.__defaults__, function.__kwdefaults__]
        return [instructions, modules, defaults, vars(function), _closure(function)]

    def _follow(self, scope: Mapping[str, Any], path: list[str], words: set[str]) -> list[str]:
        """Count the value that a dotted name leads to, and return the names of the modules on the way."""
        name, value, modules = path[0], scope[path[0]], []
        for attribute in path[1:]:
            if not isinstance(value, ModuleType):
                break
            modules.append(value.__name__)
            if not self._include(vars(value)) and not isinstance(vars(value).get(attribute), ModuleType):
                return modules
            scope, name, value = vars(value), attribute, _attribute(value, attribute)
        self._read(scope, name, value)
        if isinstance(value, ModuleType):
            self._read_module(value, words)
        return modules

    def _read_import(self, module: Any, members: tuple[str, ...], words: set[str]) -> None:
        """Count what an import inside a function gives it."""
        if module and not members:
            self._read_module(module, words)
            self._read_module(_import(module.__name__.partition(".")[0]), words)
        for name in members if module and self._include(vars(module)) else ():
            if isinstance(value := _attribute(module, name), ModuleType):
                self._read_module(value, words)
            else:
                self._read(vars(module), name, value)

    def _read_module(self, module: Any, words: set[str]) -> None:
        """Count all values of a module, and those of the modules in it that `words` name."""
        if module and self._include(vars(module)):
            for name, value in list(vars(module).items()):
                if isinstance(value, ModuleType):
                    self._read_module(value if name in words else None, words - {name})
                elif not name.startswith("__"):
                    self._read(vars(module), name, value)


def _data_members(value: Any) -> list:
    """Return the parts that determine a value which is neither a function, a class nor a module."""
    match value:
        case _ if type(value) in (list, tuple, set, frozenset):
            return list(value)
        case _ if type(value) in (dict, MappingProxyType):
            return [item for item in value.items() if item[0] != "__doc__"]
        case Store():  # a picture stands for the code that renders or reads it
            return [value.digest(), value[0].render()]
        case HAID():
            store, levels = value.store, value.levels
            contents = [store.source_digest if level == "raster" else store.digest(int(level)) for level in levels]
            chosen = value.subset and store.table["source_digest"].take(value.rows).to_numpy()
            settings = [value.split, value.size, chosen, value.length, value.transform, value.target_transform]
            return [type(value), contents, settings, [np.asarray(value.image(0, level)) for level in levels]]
        case torch.Tensor():
            return [str(value.dtype), list(value.shape), value.detach().cpu().flatten().view(torch.uint8).numpy()]
        case MethodType():
            return [value.__func__, value.__self__]
        case property():
            return [value.fget, value.fset]
        case cached_property():
            return [value.func]
        case staticmethod() | classmethod():
            return [value.__func__]
    try:  # whatever a worker process would be sent
        reduced = value.__reduce_ex__(4)
    except Exception:
        return [type(value), getattr(value, "__dict__", None)]
    parts = [reduced] if isinstance(reduced, str) else reduced
    return [list(part) if isinstance(part, Iterator) else part for part in parts]


def _library_function(function: FunctionType) -> list:
    """A library's function counts by its name, and by the functions that it wraps or dispatches to."""
    held = [*vars(function).values(), *_closure(function)]
    wrapped = [value for value in held if isinstance(value, FunctionType | MethodType | type | MappingProxyType)]
    return [function.__module__, function.__qualname__, getattr(function, "__wrapped__", None), wrapped]


def _module_globals(cls: type) -> Mapping[str, Any]:
    return getattr(sys.modules.get(cls.__module__), "__dict__", {})


def _closure(function: FunctionType) -> list:
    values = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # the variable has no value yet
            values.append(cell.cell_contents)
    return values


def _is_behaviour(name: str, member: object) -> bool:
    return callable(member) or isinstance(member, classmethod) or not name.startswith(("__", "_abc_"))


def _import(name: str, package: str | None = None) -> ModuleType | None:
    """Import a module of editable code, as a trial would. Return None for a library's, or if that fails."""
    with suppress(Exception):  # if the trial needs the module, it reports the error itself
        spec = find_module(importlib.util.resolve_name(name, package))
        return importlib.import_module(spec.name) if spec and (spec.name == "haidlib" or is_editable(spec)) else None
    return None


def _attribute(module: Any, name: str) -> Any:
    return getattr(module, name) if hasattr(module, name) else _import(f"{module.__name__}.{name}")


def _named_function(name: str) -> Any:
    """Return what a text such as "my_models:small" names in a module of editable code, if anything."""
    found = re.fullmatch(r"([\w.]+):(\w+)", name)
    return found and getattr(_import(found[1]), found[2], None)


def _model_files(name: str) -> list[Path]:
    """Return the file of weights that a text names, or the weights and settings in a Hugging Face model's folder."""
    if name and os.path.isfile(os.path.join(name, "config.json")):
        files = sorted(path for path in Path(name).iterdir() if path.suffix in (".json", ".bin", *_WEIGHTS))
        return files if any(path.suffix != ".json" for path in files) else []
    return [Path(name)] if name.endswith(_WEIGHTS) and os.path.isfile(name) else []


def _file_digest(path: Path) -> str:
    status = path.stat()
    return _content_digest(path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _content_digest(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hash(*parts: str | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return digest.hexdigest()
