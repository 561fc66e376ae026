"""How the few Numba kernels are compiled, and the array types that they share."""

import fcntl
import hashlib
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.runtime.nrt import rtsys
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Rows = NDArray[np.int32]
Codes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Column = NDArray[Any]

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def _sources_digest(folder: Path, suffixes: tuple[str, ...] = (".py",)) -> bytes:
    paths = sorted(path for path in folder.rglob("*") if path.suffix in suffixes)
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).digest()


def method_digest() -> bytes:
    """Changes with the code, the word lists and the fixed phrases that terms are found by."""
    return _sources_digest(Path(__file__).parent, (".py", ".toml", ".npy"))


def kernel(function: Function) -> Function:
    """Compiled on first use, then loaded from disk; it runs without the GIL.

    In those that extraction uses, write loops for `sum`, `max`, `searchsorted` and the like.
    Loading Numba's own imports SciPy's linear algebra.
    """
    compiled = numba.njit(**_OPTIONS)(function)
    # Numba refuses where it finds no folder to write to. The kernel works without one.
    with suppress(RuntimeError):
        compiled.enable_caching()
        # Numba watches only the kernel's own file, yet builds in kernels and constants from others.
        folder = Path(function.__code__.co_filename).parent
        stamp = _sources_digest(Path(__file__).parent), _sources_digest(folder)
        kept = cast(Any, compiled)._cache
        kept.load_overload = partial(_load, kept)
        stored = kept._cache_file
        stored._source_stamp = stamp
        stored.save = _locked(stored._cache_path, stored.save)
        stored.load = _locked(stored._cache_path, stored.load)
    return cast(Function, compiled)


def _load(kept: Any, signature: Any, context: Any) -> Any:
    """Numba's own way first imports all that it could compile, for a quarter of a second."""
    rtsys.initialize(context)
    return kept._load_overload(signature, context)


def _locked(folder: str, access: Callable[..., Any]) -> Callable[..., Any]:
    """Two processes that save at once can leave one signature's code under another's name."""

    def in_turn(*arguments: Any) -> Any:
        with ExitStack() as stack:
            with suppress(OSError):  # some network file systems have no locks
                handle = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX)
            return access(*arguments)

    return in_turn


def subroutine(function: Function) -> Function:
    """A function that only kernels call. It compiles faster, having no way in from Python."""
    return register_jitable(error_model="numpy")(function)


def lean_subroutine(function: Function) -> Function:
    """One that makes no array. Counting references to its arguments would cost more than it."""
    return register_jitable(error_model="numpy", _nrt=False)(function)


def code_points(text: str) -> Column:
    """Of a text that is not empty. Beyond ASCII, this is three times as fast as encoding it."""
    return np.array([text], f"U{len(text)}").view(np.uint32)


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
