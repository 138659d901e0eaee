"""The source code that a trial can reach through imports."""

import ast
import hashlib
import importlib.util
import sys
import sysconfig
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path

# A store's content speaks for the generator and the data sets, and the other modules cannot change a result.
_LIBRARIES = (
    "torch.",
    "haidlib.primitive.",
    "haidlib.datasets.",
    "haidlib.files.",
    "haidlib.progress.",
    "haidlib.home.",
    "haidlib.identity.",
)
# These modules run and report trials. Only their functions that a trial uses count, and not their whole source.
_RUNNERS = {"haidlib.cluster", "haidlib.parallel"} | {
    f"haidlib.study.{name}" for name in ("costs", "notebooks", "parameters", "results", "trials")
}
_NEVER_TRUE_ON_IMPORT = {"TYPE_CHECKING", "typing.TYPE_CHECKING", "__name__ == '__main__'"}
_first_seen: dict[str, tuple[ModuleSpec, str]] = {}  # each imported module's source, when it was first read here


def find_module(name: str) -> ModuleSpec | None:
    """Find a module without running it. Modules inside installed libraries are not looked for."""
    if parent := name.rpartition(".")[0]:
        package = find_module(parent)
        if not (package and package.submodule_search_locations and (parent == "haidlib" or is_editable(package))):
            return None
    with suppress(Exception):  # its package may fail to import, which matters only if a trial imports it
        return None if name == "__main__" else importlib.util.find_spec(name)
    return None


def is_editable(spec: ModuleSpec) -> bool:
    """Say whether a module is the user's or the study's own code, and not an installed library."""
    if spec.name == "haidlib" or f"{spec.name}.".startswith(_LIBRARIES):
        return False
    paths = [str(spec.origin)] if spec.has_location else spec.submodule_search_locations or []
    return spec.name.partition(".")[0] in ("haidlib", "haidbook") or not all(map(_is_installed, paths))


@cache
def _is_installed(location: str) -> bool:
    path = Path(location).resolve()
    if path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve()):
        return True
    in_records = (path.relative_to(folder).parts[0] in _installed_in(folder) for folder in path.parents)
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts) or any(in_records)


@cache
def _installed_in(folder: Path) -> set[str]:
    """Return the names that an installer put into a folder, as `pip install --target` does."""
    lines = (line for record in folder.glob("*.dist-info/RECORD") for line in record.read_text("utf-8").splitlines())
    return {line.partition(",")[0].partition("/")[0] for line in lines}


def submodules(package: ModuleSpec | None) -> Iterator[ModuleSpec | None]:
    """Yield every module below a package."""
    if not package or not is_editable(package):
        return
    for folder in package.submodule_search_locations or ():
        for path in Path(folder).rglob("*.py"):
            yield find_module(".".join([package.name, *path.relative_to(folder).with_suffix("").parts]))


def reachable_sources(modules: Iterable[ModuleSpec | None]) -> dict[str, str]:
    """Return the digest of each editable module among these, their packages and all that they import, by name."""
    pending, digests = list(modules), {}
    while pending:
        spec = pending.pop()
        if spec and spec.name not in digests and spec.name not in _RUNNERS and is_editable(spec):
            digests[spec.name] = source_digest(spec)
            pending += map(find_module, [spec.name.rpartition(".")[0], *_read(spec)[1]])
    return digests


def source_digest(spec: ModuleSpec) -> str:
    """Return the digest of a module's source. If it was edited since its import, both versions count."""
    digest = _read(spec)[0]
    if spec.name not in sys.modules:
        return digest
    if spec.name not in _first_seen or _first_seen[spec.name][0] is not spec:  # reloading makes a new spec
        _first_seen[spec.name] = spec, digest
    imported = _first_seen[spec.name][1]
    if imported == digest:
        return digest
    warnings.warn(f"{spec.origin} was edited after its import; reload it to run the new code", stacklevel=1)
    return imported + digest


def _read(spec: ModuleSpec) -> tuple[str, set[str]]:
    with suppress(OSError):  # a namespace package has no file
        return _parse(Path(spec.origin or "").read_bytes(), spec.parent or "")
    return "", set()


@cache
def _parse(source: bytes, package: str) -> tuple[str, set[str]]:
    """Return a digest of the code without comments and docstrings, and the names that it may import."""
    try:
        tree = _OnlyCode().visit(ast.parse(source))
    except (SyntaxError, ValueError):  # such as a compiled extension
        return hashlib.sha256(source).hexdigest(), set()
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), set(_imports(tree, package))


class _OnlyCode(ast.NodeTransformer):
    """Remove docstrings, and the blocks that an import does not run."""

    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        return node.orelse if ast.unparse(node.test) in _NEVER_TRUE_ON_IMPORT else node


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    """Yield the absolute names that a module imports, except those that only annotate its functions."""
    nodes = list(ast.walk(tree))
    hints = [node.annotation for node in nodes if isinstance(node, ast.arg)]
    hints += [node.returns for node in nodes if isinstance(node, ast.FunctionDef)]
    in_hints = {node for hint in hints if hint for node in ast.walk(hint) if isinstance(node, ast.Name)}
    in_code = {node.id for node in nodes if isinstance(node, ast.Name) and node not in in_hints}
    only_hints = {node.id for node in in_hints} - in_code
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):  # it is relative, and outside any package
                module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                for alias in node.names:
                    if (alias.asname or alias.name) not in only_hints:
                        yield from (module, f"{module}.{alias.name}")
