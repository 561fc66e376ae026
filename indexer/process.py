"""Settings of the Python process, for those that are ours: commands and their workers."""

import atexit
import gc
import os
from pathlib import Path


def tune_process() -> None:
    # A batch is a great many small objects. By default, checking them is a sixth of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Nothing here multiplies matrices, and the library's threads spin when they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def place_kernels(folder: Path) -> None:
    """Keep compiled code in `folder` if the install is read-only. Call it before Numba loads.

    Otherwise it stays beside its source like bytecode, so that a new home compiles nothing.
    """
    bytecode = Path(__file__).with_name("__pycache__")
    if not os.access(bytecode if bytecode.exists() else bytecode.parent, os.W_OK):
        os.environ.setdefault("NUMBA_CACHE_DIR", str(folder))


def usable_cores() -> int:
    from joblib import cpu_count  # unlike the standard library, it knows a container's quota

    return int(cpu_count())
