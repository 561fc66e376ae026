"""OpenSearch and its JDK, installed from conda-forge with no conda on the machine."""

import asyncio
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import ClusterError

log = logging.getLogger(__name__)

# The one JDK on which both 2.19 and 3.x start.
JDK = "openjdk=21"


@dataclass(frozen=True)
class Programs:
    engine: Path
    jdk: Path


def install(folder: Path, version: str) -> Programs:
    """The programs of that version under `folder`, downloaded if they are not there yet."""
    prefix = folder / f"opensearch-{version}"
    programs = Programs(prefix / "libexec" / "opensearch", prefix / "lib" / "jvm")
    # The package lacks this folder and the node needs it. Made last, it marks a finished install.
    plugins = programs.engine / "plugins"
    if plugins.exists():
        return programs
    log.info("Installing OpenSearch %s and Java from conda-forge (400 MB, only once)", version)
    try:
        with readable_by_all():
            install_packages([f"opensearch={version}", JDK], prefix)
            plugins.mkdir()
    except Exception as error:  # py-rattler's errors share no base class
        raise ClusterError(
            f"Could not install OpenSearch {version} into {folder}: {str(error).strip()}\n"
            "Check the network (HTTPS_PROXY is honoured), the free disk space (1 GB) and "
            "KEYTERMS_ENGINE_VERSION. Or use a cluster of your own with --url."
        ) from None
    return programs


def install_packages(packages: list[str], prefix: Path) -> None:
    """Install them from conda-forge, in place of whatever `prefix` holds."""
    shutil.rmtree(prefix, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=prefix.parent, prefix="download-") as cache:
        asyncio.run(_download(packages, prefix, Path(cache)))


@contextmanager
def readable_by_all() -> Iterator[None]:
    """The node may run as another user, who must be able to read the files made meanwhile."""
    umask = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(umask)


async def _download(packages: list[str], prefix: Path, cache: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=cache),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache, show_progress=sys.stderr.isatty())
