"""A row of the network as one value in compiled code, which stays in the vector registers.

numba has no such type, and does not keep the sums of a small matrix product in registers by itself.
LLVM splits these operations to suit whichever processor it compiles for.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 32

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _VectorType(types.Type):
    pass


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: _VectorType) -> None:
        super().__init__(manager, vector_type, _VECTOR)  # type: ignore[no-untyped-call]


_vector = _VectorType("vector")
_rows = types.float32[:, ::1]  # WIDTH to a row


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function that writes LLVM instructions callable from compiled code."""

    def define(write: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data if kind == _rows else value
                for kind, value in zip(signature.args, arguments, strict=True)
            ]
            return write(builder, *values)

        # numba reads the number of arguments from the function that gives the types.
        typers = [
            lambda _: (signature, generate),
            None,
            lambda _, a, b: (signature, generate),
            lambda _, a, b, c: (signature, generate),
        ]
        return intrinsic(typers[len(signature.args)])

    return define


def _address(builder: Any, rows: Any, index: Any) -> Any:
    first = builder.gep(rows, [builder.mul(index, index.type(WIDTH))])
    return builder.bitcast(first, _VECTOR.as_pointer())


@_operation(_vector())
def zeros(builder: Any) -> Any:
    return _VECTOR(None)


@_operation(_vector(_rows, types.intp))
def load(builder: Any, rows: Any, index: Any) -> Any:
    return builder.load(_address(builder, rows, index), align=4)


@_operation(types.void(_rows, types.intp, _vector))
def store(builder: Any, rows: Any, index: Any, vector: Any) -> None:
    builder.store(vector, _address(builder, rows, index), align=4)


@_operation(_vector(_vector, _vector))
def maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_operation(_vector(_vector, types.float32, _vector))
def add_scaled(builder: Any, total: Any, factor: Any, vector: Any) -> Any:
    """`total + factor * vector`"""
    first = builder.insert_element(_VECTOR(None), factor, cgutils.int32_t(0))
    factors = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, WIDTH)(None))
    fused = ["contract"]
    return builder.fadd(total, builder.fmul(factors, vector, flags=fused), flags=fused)
