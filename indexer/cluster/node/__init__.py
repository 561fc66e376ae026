"""The managed local node: a real OpenSearch on loopback, with no Docker or conda."""

import fcntl
import json
import logging
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import psutil

from indexer.cluster.client import Cluster
from indexer.cluster.node import account
from indexer.cluster.node.programs import Programs, install
from indexer.errors import ClusterError
from indexer.settings import Settings

log = logging.getLogger(__name__)

START_SECONDS = 300
STOP_SECONDS = 60

NODE_SETTINGS = {
    "cluster.name": "keyterms",
    "discovery.type": "single-node",
    # It has no authentication.
    "network.host": "127.0.0.1",
    # The first free one. 9200 is left to the user's own cluster.
    "http.port": "9250-9299",
    "transport.port": "0",
    "node.portsfile": True,
    # By percentages, a large disk with 50 GB free would block every index.
    "cluster.routing.allocation.disk.watermark.low": "1gb",
    "cluster.routing.allocation.disk.watermark.high": "500mb",
    "cluster.routing.allocation.disk.watermark.flood_stage": "200mb",
}


@dataclass(frozen=True)
class LocalNode:
    """Nodes of one home share their programs. `options` are OpenSearch settings, over ours."""

    engine: ClassVar[str] = "OpenSearch"
    variable_prefix: ClassVar[str] = "OPENSEARCH"

    home: Path
    version: str
    heap: str
    name: str = "node"
    options: Mapping[str, Any] = field(default_factory=dict)
    java_options: str = ""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.home, settings.engine_version, settings.engine_heap)

    @property
    def folder(self) -> Path:
        return (self.home / "engine" / self.name).resolve()

    @property
    def log_file(self) -> Path:
        return self.folder / "console.log"

    def process(self) -> psutil.Process | None:
        """The node's process. Another one that has been given its old number does not count."""
        with suppress(OSError, ValueError, psutil.Error):
            process = psutil.Process(int((self.folder / "pid").read_text()))
            if self._data_argument in _arguments_of(process):
                return process
        return None

    def url(self) -> str | None:
        """Its address, while it is listening."""
        with suppress(OSError, IndexError):
            if self.process():
                return f"http://{self._ports_file.read_text().split()[0]}"
        return None

    def settings(self) -> Settings:
        """The settings that connect to it, while it is listening."""
        return Settings(url=self.url())

    def start(self) -> str:
        """Launch it unless it runs, wait until it can be used, and return its address."""
        self.launch()
        return self.wait_until_ready()

    def wait_until_ready(self) -> str:
        deadline = time.monotonic() + START_SECONDS
        while not (url := self.url()):
            if not self.process():
                raise self._failure("stopped while starting")
            if time.monotonic() > deadline:
                raise self._failure(f"did not start in {START_SECONDS} s")
            time.sleep(0.2)
        # A node that is ready but red still serves its sound indices, so 408 is no failure.
        Cluster(self.settings()).request(
            "GET", "/_cluster/health", params={"wait_for_status": "yellow"}, allow=(408,)
        )
        return url

    def launch(self) -> None:
        """Install and start it without waiting, as the nodes of one cluster need."""
        try:
            self._launch(account.make_reachable(self.home / "engine"))
        except OSError as error:
            raise ClusterError(
                f"Cannot set up the local node: {error}\n"
                f"Set KEYTERMS_HOME (now {self.home}) to a folder that you can write to."
            ) from None

    def _launch(self, engine: Path) -> None:
        shared = account.programs_folder(engine)
        with _locked(shared / "lock"):
            if self.process():
                return
            programs = self._install(shared)
            self._configure(programs)
            log.info("Starting %s %s with a heap of %s", self.engine, self.version, self.heap)
            with self.log_file.open("wb") as console:
                process = subprocess.Popen(
                    [programs.engine / "bin" / self.engine.lower(), self._data_argument],
                    stdin=subprocess.DEVNULL,
                    stdout=console,
                    stderr=console,
                    cwd=self.folder,
                    env=self._environment(programs),
                    start_new_session=True,
                    **account.process_options(),
                )
            (self.folder / "pid").write_text(str(process.pid))

    def stop(self) -> bool:
        """Stop it and keep its data. False if it was not running."""
        process = self.process()
        if process is None:
            return False
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            deadline = time.monotonic() + STOP_SECONDS
            # Where nothing reaps orphans, as in many containers, it stays a zombie for good.
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.1)
        return True

    @property
    def _data_argument(self) -> str:
        return f"-Epath.data={self.folder / 'data'}"

    @property
    def _ports_file(self) -> Path:
        return self.folder / "logs" / "http.ports"

    def _install(self, folder: Path) -> Programs:
        return install(folder, self.version)

    def _configure(self, programs: Programs) -> None:
        account.make_public(self.folder)
        config = self.folder / "config"
        for scratch in ("config", "logs", "tmp"):
            shutil.rmtree(self.folder / scratch, ignore_errors=True)
        shutil.copytree(programs.engine / "config", config)
        settings = {**NODE_SETTINGS, "node.name": self.name, "path.logs": str(self.folder / "logs")}
        # JSON is YAML too.
        (config / f"{self.engine.lower()}.yml").write_text(
            json.dumps({**settings, **self.options}, ensure_ascii=False), encoding="utf-8"
        )
        # These lines write into the programs' folder, which is shared and not the node's own.
        jvm = config / "jvm.options"
        jvm.write_text(re.sub(r".*(logs/|HeapDump).*", "", jvm.read_text()))
        account.hand_over(config)
        for name in ("data", "logs", "tmp"):
            if not (self.folder / name).exists():
                (self.folder / name).mkdir()
                account.hand_over(self.folder / name)

    def _environment(self, programs: Programs) -> dict[str, str]:
        """Built afresh: the user's own Java options and secrets are not for the node."""
        own = {
            "HOME": str(programs.engine),
            "JAVA_HOME": str(programs.jdk),
            "PATH_CONF": str(self.folder / "config"),
            # Relative, because the start script splits this one at spaces.
            "TMPDIR": os.path.relpath(self.folder / "tmp", programs.engine),
            "JAVA_OPTS": f"-Xms{self.heap} -Xmx{self.heap} -XX:-AlwaysPreTouch {self.java_options}",
        }
        return {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C.UTF-8"} | {
            f"{self.variable_prefix}_{name}": value for name, value in own.items()
        }

    def _failure(self, what: str) -> ClusterError:
        lines = self.log_file.read_text(errors="replace").splitlines()
        telling = [line for line in lines if line.strip() and not re.match(r"\s|WARNING", line)]
        last_words = "".join(f"  {line[:300]}\n" for line in telling[-6:])
        return ClusterError(
            f"The local node {what}. Its last words:\n{last_words}"
            f"The whole log is {self.log_file}. If memory is short, lower KEYTERMS_ENGINE_HEAP "
            f"(now {self.heap}). Or use a cluster of your own with --url."
        )


def _arguments_of(process: psutil.Process) -> list[str]:
    """Its command line, which is empty for a moment while the launch script execs Java."""
    for _ in range(50):
        if arguments := process.cmdline():
            return arguments
        time.sleep(0.01)
    return []


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
