"""Sixteen floats as one value, for kernels that treat 16 candidates or pixels at once.

`Lanes` take the arithmetic and comparison operators, with each other or with numbers. They
compile to LLVM's portable vectors, which become whichever instructions the processor has.
"""

import ctypes
import math
import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 16
Lanes: TypeAlias = Any  # the type exists in compiled code only
Record: TypeAlias = Any  # one element of a structured array

intrinsic: Callable[..., Any] = extending.intrinsic  # callers leave out its first argument
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)


class _Vector(types.Type):
    def __init__(self, element: ir.Type, count: int) -> None:
        self.llvm = ir.VectorType(element, count)
        super().__init__(f"Vector{count}x{element}")


register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
_LANES = _Vector(_FLOAT, WIDTH)
_MASK = _Vector(ir.IntType(1), WIDTH)
_QUADS = _Vector(_FLOAT, 4 * WIDTH)  # four neighbouring values for each lane


def aligned_zeros(shape: tuple[int, ...], dtype: Any, allocate: Callable = np.zeros) -> np.ndarray:
    """An array of zeros, or of what `allocate` gives, that starts on a cache line."""
    memory = allocate(math.prod(shape) * np.dtype(dtype).itemsize + 64, np.uint8)
    return np.ndarray(shape, dtype, memory, -ctypes.addressof(ctypes.c_char.from_buffer(memory)) % 64)


def _shuffle(builder: Any, first: Any, second: Any, picks: Iterable[int]) -> Any:
    picks = list(picks)
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(picks))(picks))


def _join(builder: Any, parts: list) -> Any:
    while len(parts) > 1:
        both = range(2 * parts[0].type.count)
        parts = [_shuffle(builder, a, b, both) for a, b in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


def _lowering(emit: Callable) -> Callable:
    """Numba's code generator for `emit(builder, *vectors)`. Numbers fill every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        count = max([WIDTH] + [kind.llvm.count for kind in signature.args if isinstance(kind, _Vector)])
        vectors = []
        for value, kind in zip(args, signature.args, strict=True):
            if not isinstance(kind, _Vector):
                number = context.cast(builder, value, kind, types.float32)
                value = builder.insert_element(_LANES.llvm(None), number, _INT(0))
                value = _shuffle(builder, value, value, [0] * count)
            vectors.append(value)
        return emit(builder, *vectors)

    return generate


def _operator(operations: list[Callable], emit: Callable, result: _Vector | None = None) -> None:
    def typer(a: Any, b: Any) -> Any:
        vectors = [kind for kind in (a, b) if isinstance(kind, _Vector)]
        return (result or vectors[0]) if vectors else None

    for operation in operations:
        type_callable(operation)(lambda context: typer)
        for pair in (_Vector, _Vector), (_Vector, types.Number), (_Vector, types.Boolean), (types.Number, _Vector):
            lower_builtin(operation, *pair)(_lowering(emit))


def _comparison(symbol: str) -> Callable:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


_operator([operator.add, operator.iadd], ir.IRBuilder.fadd)
_operator([operator.sub, operator.isub], ir.IRBuilder.fsub)
_operator([operator.mul, operator.imul], ir.IRBuilder.fmul)
_operator([operator.truediv], ir.IRBuilder.fdiv)
_operator([operator.and_], ir.IRBuilder.and_)
_operator([operator.or_], ir.IRBuilder.or_)
_operator([operator.xor], ir.IRBuilder.xor)
_operator([operator.lt], _comparison("<"), _MASK)
_operator([operator.le], _comparison("<="), _MASK)
_operator([operator.gt], _comparison(">"), _MASK)


def _builtin(name: str) -> Callable:
    def emit(builder: Any, x: Any) -> Any:
        signature = ir.FunctionType(x.type, [x.type])
        function = builder.module.declare_intrinsic(f"llvm.{name}.v{WIDTH}f32", fnty=signature)
        return builder.call(function, [x])

    return emit


def _choice(symbol: str) -> Callable:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


def _fold(combine: Callable) -> Callable:
    def emit(builder: Any, x: Any) -> Any:
        while (count := x.type.count) > 1:
            halves = range(count // 2), range(count // 2, count)
            x = combine(builder, *(_shuffle(builder, x, x, half) for half in halves))
        return builder.extract_element(x, _INT(0))

    return emit


def _running_sum(builder: Any, x: Any) -> Any:
    for shift in (1 << power for power in range(WIDTH.bit_length() - 1)):
        rotated = _shuffle(builder, x, x, ((i - shift) % WIDTH for i in range(WIDTH)))  # faster than shifting zeros in
        x = builder.select(_MASK.llvm([i >= shift for i in range(WIDTH)]), builder.fadd(x, rotated), x)
    return x


def _power_of_two(builder: Any, x: Any) -> Any:
    bits = ir.VectorType(_INT, WIDTH)
    return builder.bitcast(builder.and_(builder.bitcast(x, bits), bits([0x7F800000] * WIDTH)), x.type)


def _first(builder: Any, mask: Any) -> Any:
    bits = builder.bitcast(mask, ir.IntType(WIDTH))
    return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), ir.IntType(64))


def _unary(emit: Callable, result: Any = _LANES) -> Any:
    return intrinsic(lambda context, x: (result(x), _lowering(emit)))


def _binary(emit: Callable) -> Any:
    return intrinsic(lambda context, a, b: (_LANES(a, b), _lowering(emit)))


fill = _unary(lambda builder, x: x)  # a number in every lane
floor = _unary(_builtin("floor"))
trunc = _unary(_builtin("trunc"))
rint = _unary(_builtin("rint"))
sqrt = _unary(_builtin("sqrt"))
absolute = _unary(_builtin("fabs"))
power_of_two = _unary(_power_of_two)  # the largest one that does not exceed x
minimum = _binary(_choice("<"))  # with a NaN, both give their second argument
maximum = _binary(_choice(">"))
running_sum = _unary(_running_sum)
last = _unary(lambda builder, x: _shuffle(builder, x, x, [WIDTH - 1] * WIDTH))  # in every lane
total = _unary(_fold(ir.IRBuilder.fadd), types.float32)
least = _unary(_fold(_choice("<")), types.float32)
greatest = _unary(_fold(_choice(">")), types.float32)
first = _unary(_first, types.int64)  # the first lane where a comparison holds; WIDTH if none
repeat4 = _unary(lambda builder, x: _shuffle(builder, x, x, (i // 4 for i in range(4 * WIDTH))), _QUADS)


@intrinsic
def where(context: Any, condition: Any, a: Any, b: Any) -> Any:
    """`a` in the lanes where the condition holds, and `b` in the others."""
    return _LANES(condition, a, b), _lowering(ir.IRBuilder.select)


@intrinsic
def interleave(context: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """a0 b0 c0 d0 a1 b1 ..."""

    def emit(builder: Any, *parts: Any) -> Any:
        joined = _join(builder, list(parts))
        return _shuffle(builder, joined, joined, (i % 4 * WIDTH + i // 4 for i in range(4 * WIDTH)))

    return _QUADS(a, b, c, d), _lowering(emit)


@intrinsic
def deinterleave(context: Any, quads: Any) -> Any:
    """The four `Lanes` that `interleave` took."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = [_shuffle(builder, args[0], args[0], range(i, 4 * WIDTH, 4)) for i in range(4)]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(_LANES, 4)(quads), generate


def _pointer(context: Any, builder: Any, kind: Any, value: Any, start: Any, count: int) -> Any:
    """The address of `count` elements of a contiguous array, from its flat index `start`."""
    array = context.make_array(kind)(context, builder, value)
    if getattr(context, "enable_boundscheck", False):  # only with $NUMBA_BOUNDSCHECK, for these names are private
        from numba.core.cgutils import do_boundscheck

        for index in start, builder.add(start, start.type(count - 1)):
            do_boundscheck(context, builder, index, array.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())


def _loader(result: _Vector) -> Any:
    def typer(context: Any, array: Any, start: Any = 0) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            index = context.cast(builder, args[1], start, types.intp) if given else context.get_constant(types.intp, 0)
            values = builder.load(_pointer(context, builder, array, args[0], index, result.llvm.count), align=1)
            return values if array.dtype == types.float32 else builder.uitofp(values, result.llvm)

        given = isinstance(start, types.Integer)
        return result(array, start if given else types.Omitted(0)), generate

    return intrinsic(typer)


load = _loader(_LANES)  # from a contiguous array of float32 or uint8, from a flat index (or 0) on
load4 = _loader(_QUADS)


@intrinsic
def store(context: Any, values: Any, array: Any, start: Any = 0) -> Any:
    """The reverse of `load`. An array of integers takes the values truncated."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        index = context.cast(builder, args[2], start, types.intp) if given else context.get_constant(types.intp, 0)
        vector, count = args[0], values.llvm.count
        pointer = _pointer(context, builder, array, args[1], index, count)
        if array.dtype != types.float32:
            vector = builder.fptosi(vector, ir.VectorType(_INT, count))
            vector = builder.trunc(vector, ir.VectorType(context.get_data_type(array.dtype), count))
        builder.store(vector, pointer, align=1)

    given = isinstance(start, types.Integer)
    return types.void(values, array, start if given else types.Omitted(0)), generate


def _gather(context: Any, builder: Any, signature: Any, args: Any, count: int) -> Any:
    """`count` neighbouring floats from each of WIDTH flat indices, as one vector."""
    array, starts = signature.args
    indices = context.make_array(starts)(context, builder, args[1]).data
    parts = []
    for lane in range(WIDTH):
        start = context.cast(builder, builder.load(builder.gep(indices, [_INT(lane)])), starts.dtype, types.intp)
        parts.append(builder.load(_pointer(context, builder, array, args[0], start, count), align=1))
    return _join(builder, parts)


@intrinsic
def gather4(context: Any, array: Any, starts: Any) -> Any:
    """Four neighbouring floats from each of the WIDTH flat indices in `starts`, interleaved."""
    return _QUADS(array, starts), partial(_gather, count=4)


@intrinsic
def gather8(context: Any, array: Any, starts: Any) -> Any:
    """What `gather4` gives at `starts`, and at four floats further on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        both = _gather(context, builder, signature, args, 8)
        halves = [_shuffle(builder, both, both, (i for i in range(8 * WIDTH) if i // 4 % 2 == half)) for half in (0, 1)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(_QUADS, 2)(array, starts), generate
