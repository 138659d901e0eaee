"""What a function in memory does and names. A notebook's functions have no source file to read."""

import dis
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise, takewhile
from types import CodeType
from typing import Any

Step = tuple[str, Any]  # an operation and its argument
IMPORTERS = ("import_module", "__import__")
_LAYOUT = ("NOP", "EXTENDED_ARG")
_CLASS_DESCRIPTION = (("STORE_NAME", "__doc__"), ("STORE_NAME", "__firstlineno__"))


def steps(code: CodeType) -> Iterator[Step]:
    """Yield the instructions of a function and of those inside it, without docstrings and line numbers."""
    bytecode = dis.Bytecode(code)
    kept: list[dis.Instruction] = []
    for step in bytecode:
        if (step.opname, step.argval) in _CLASS_DESCRIPTION:
            kept.pop()
        elif step.opname not in _LAYOUT:
            kept.append(step)
    offsets = [step.offset for step in kept]
    yield "arguments", (code.co_varnames, code.co_argcount, code.co_kwonlyargcount)
    for handler in bytecode.exception_entries:  # type: ignore[attr-defined]
        yield "handler", [bisect_left(offsets, offset) for offset in (handler.start, handler.end, handler.target)]
    for step in kept:
        if isinstance(step.argval, CodeType):
            yield from steps(step.argval)
        elif step.opcode in dis.hasjrel:
            yield step.opname, bisect_left(offsets, step.argval)
        else:  # Python 3.11 gives no `argval` for the keywords of a call
            yield step.opname, code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval


def global_names(code: list[Step]) -> Iterator[list[str]]:
    """Yield each global name that the code reads, with the attributes that follow it, as ["np", "linalg", "norm"]."""
    for index, (operation, name) in enumerate(code):
        if operation in ("LOAD_GLOBAL", "LOAD_NAME"):
            attributes = takewhile(lambda step: step[0] in ("LOAD_ATTR", "LOAD_METHOD"), code[index + 1 :])
            yield [name, *(attribute for _, attribute in attributes)]


def imports(code: list[Step]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each module that the code imports by a literal name, which may be relative, and the names it takes."""
    code = [step for step in code if step[0] != "PUSH_NULL"]
    for index, ((operation, name), (next_operation, argument)) in enumerate(pairwise(code)):
        if operation == "IMPORT_NAME":
            (_, level), (_, members) = code[index - 2 : index]
            yield "." * level + name, members or ()
        elif name in IMPORTERS and next_operation == "LOAD_CONST":
            yield str(argument), ()
