"""OpenSearch and its JDK, installed from conda-forge with no conda on the machine."""

import asyncio
import logging
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import ClusterError

log = logging.getLogger(__name__)

# The one JDK on which both 2.19 and 3.x start.
JDK = "openjdk=21"


@dataclass(frozen=True)
class Programs:
    prefix: Path

    @property
    def opensearch(self) -> Path:
        return self.prefix / "libexec" / "opensearch"

    @property
    def jdk(self) -> Path:
        return self.prefix / "lib" / "jvm"


def install(folder: Path, version: str) -> Programs:
    """The programs of that version under `folder`, downloaded if they are not there yet."""
    programs = Programs(folder / f"opensearch-{version}")
    # The package lacks this folder and the node needs it. Made last, it marks a finished install.
    plugins = programs.opensearch / "plugins"
    if plugins.exists():
        return programs
    log.info("Installing OpenSearch %s and Java from conda-forge (400 MB, only once)", version)
    shutil.rmtree(programs.prefix, ignore_errors=True)
    # The node may run as another user, who must be able to read them.
    umask = os.umask(0o022)
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix="download-") as cache:
            asyncio.run(_download(version, programs.prefix, Path(cache)))
        plugins.mkdir()
    except Exception as error:  # py-rattler's errors share no base class
        raise ClusterError(
            f"Could not install OpenSearch {version} into {folder}: {str(error).strip()}\n"
            "Check the network (HTTPS_PROXY is honoured), the free disk space (1 GB) and "
            "KEYTERMS_ENGINE_VERSION. Or use a cluster of your own with --url."
        ) from None
    finally:
        os.umask(umask)
    return programs


async def _download(version: str, prefix: Path, cache: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        [f"opensearch={version}", JDK],
        gateway=rattler.Gateway(cache_dir=cache),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache, show_progress=sys.stderr.isatty())
