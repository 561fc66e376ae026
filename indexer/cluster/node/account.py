"""OpenSearch refuses root. For root, the node runs as `nobody`, in a place that it can reach."""

import logging
import os
import pwd
import subprocess
import tempfile
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)

OUTSIDE = Path("/var/lib/keyterms")


def process_options() -> dict[str, Any]:
    """The arguments that make `subprocess` start a program as the node's user."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def hand_over(folder: Path) -> None:
    """Make a folder that we have just filled private to the node's user."""
    folder.chmod(0o700)
    if account := process_options():
        for path in (*folder.iterdir(), folder):
            os.chown(path, account["user"], account["group"], follow_symlinks=False)


def make_reachable(folder: Path) -> Path:
    """Create `folder` and return its real path.

    Under a folder that only root can enter, such as /root, it becomes a link to a new folder
    in /var/lib/keyterms: opening up root's own folders is not ours to do.
    """
    folder.parent.mkdir(parents=True, exist_ok=True)
    if not folder.exists():
        folder.unlink(missing_ok=True)
        if _can_enter(folder.parent):
            make_public(folder)
        else:
            outside = tempfile.mkdtemp(prefix="engine-", dir=make_public(OUTSIDE))
            folder.symlink_to(make_public(Path(outside)))
            log.info("Only root can enter %s, so the node lives in %s", folder.parent, outside)
    return folder.resolve()


def programs_folder(engine: Path) -> Path:
    """Homes that link outside share their programs, which deleting a home would leave behind."""
    return engine.parent if engine.parent == OUTSIDE.resolve() else engine


def make_public(folder: Path) -> Path:
    """Create a folder that the node's user can enter, whatever our umask."""
    folder.mkdir(exist_ok=True)
    folder.chmod(0o755)
    return folder


def _can_enter(folder: Path) -> bool:
    return subprocess.run(["test", "-x", folder], **process_options()).returncode == 0
