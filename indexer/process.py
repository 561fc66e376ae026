"""Settings of the Python process, for those that are ours: commands and their workers."""

import atexit
import gc
import os


def tune_process() -> None:
    # A batch is a great many small objects. By default, checking them is a sixth of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Nothing here multiplies matrices, and the library's threads spin when they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def usable_cores() -> int:
    from joblib import cpu_count  # unlike the standard library, it knows a container's quota

    return int(cpu_count())
