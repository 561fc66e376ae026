"""How the few Numba kernels are compiled, and the array types that they share."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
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
