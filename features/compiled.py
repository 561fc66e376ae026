"""How the few Numba kernels are compiled, and the array types that they share."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils, event, types
from numba.extending import intrinsic
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Rows = NDArray[np.int32]
Codes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Column = NDArray[Any]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compiled on first use, then loaded from disk; it runs without the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


@kernel
def pick(values: Column, rows: Rows) -> Column:
    """`values[rows]`, without NumPy's copy of the rows in 64 bits. No row may be negative."""
    picked = np.empty(len(rows), values.dtype)
    for place in range(len(rows)):
        picked[place] = values[np.uint32(rows[place])]
    return picked


@kernel
def running_total(values: Column) -> Rows:
    """The sum of the values before each row, and of all."""
    totals, total = np.zeros(len(values) + 1, np.int32), 0
    for row in range(len(values)):
        total += values[row]
        totals[row + 1] = total
    return totals


def _on_stack(typing: Any, like: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(like.dtype), size.literal_value)

    return types.CPointer(like.dtype)(like, size), generate


# In a kernel: room for a constant number of elements like an array's. The compiler can keep it in
# registers, since no other array can overlap it.
on_stack = cast(Callable[[Column, int], Column], intrinsic(prefer_literal=True)(_on_stack))


@cache
def _announce() -> None:
    logging.getLogger("indexer").warning("Compiling for this machine. This happens once.")


class _Announcer(event.Listener):
    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if module.startswith(("features.", "indexer.")):
            _announce()

    def on_end(self, ended: Any) -> None:
        """Only the start is news."""


event.register("numba:compile", _Announcer())
