"""Compiling the Numba kernels on every core, the first time that one of them is needed.

Numba compiles one function at a time in a process, and only once it has seen its arguments. So
`kernel_signatures.txt` lists the argument types that the product uses, and other processes
compile those into Numba's cache. A signature that is not listed is compiled when it is met.
"""

import logging
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pkgutil import resolve_name
from typing import Any

from numba.core import event, sigutils

from indexer.parallel import tune_process, usable_cores

log = logging.getLogger("indexer")

SIGNATURES = files("indexer") / "kernel_signatures.txt"
# Each process takes two seconds to get going, so more gain nothing.
MOST_PROCESSES = 6


@cache
def listed_signatures() -> dict[str, list[str]]:
    """By kernel, which is named as "module:function"."""
    listed = defaultdict(list)
    for line in SIGNATURES.read_text("utf-8").splitlines():
        name, _, signature = line.partition(" ")
        listed[name].append(signature)
    return dict(listed)


def name_of(kernel: Any) -> str:
    return f"{kernel.py_func.__module__}:{kernel.py_func.__name__}"


def start_compiling(
    names: Sequence[str], errors: int | None = None
) -> list[subprocess.Popen[bytes]]:
    count = min(usable_cores(), MOST_PROCESSES)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    commands = ([sys.executable, "-P", "-m", __name__, *names[n::count]] for n in range(count))
    return [
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=errors, env=environment)
        for command in commands
    ]


def compile_all() -> bool:
    """Whether every kernel is now compiled."""
    statuses = [process.wait() for process in start_compiling(list(listed_signatures()))]
    return not any(statuses)


class _FirstCompilation(event.Listener):
    """While this process compiles its first kernel, others compile the rest."""

    def __init__(self) -> None:
        self._first: Any = None
        self._others: list[subprocess.Popen[bytes]] = []

    def on_start(self, started: Any) -> None:
        kernel, signature = started.data["dispatcher"], str(started.data["args"])
        if self._first or not name_of(kernel).startswith(("features.", "indexer.")):
            return
        self._first = kernel
        if kernel.stats.cache_path is None:
            log.warning(
                "Compiling for this machine, as every start will: there is nowhere to keep the "
                "result. Set NUMBA_CACHE_DIR to a folder that you can write to."
            )
            return
        log.warning("Compiling for this machine. This happens once.")
        listed = listed_signatures()
        if signature in listed.get(name_of(kernel), ()) and usable_cores() > 1:
            # What fails there is compiled here, which then reports it.
            self._others = start_compiling(
                [name for name in listed if name != name_of(kernel)], subprocess.DEVNULL
            )

    def on_end(self, ended: Any) -> None:
        while ended.data["dispatcher"] is self._first and self._others:
            self._others.pop().wait()


def compile_on_every_core() -> None:
    event.register("numba:compile", _FirstCompilation())


if __name__ == "__main__":
    tune_process()
    for wanted in sys.argv[1:]:
        for listed in listed_signatures()[wanted]:
            resolve_name(wanted).compile(sigutils.normalize_signature(listed)[0])
