"""Which names a new index may have."""

import re

from indexer.cluster import Cluster
from indexer.cluster.state import STATE_INDICES, StateIndex

_LONGEST_BYTES = 255
_FORBIDDEN = re.compile(r'[\\/*?"<>|,#:\s]')


def fault_in_name(cluster: Cluster, name: str) -> str:
    """Why no index of the user's can have this name, or nothing."""
    if name != name.lower():
        rule = "a name has no capital letters"
    elif _FORBIDDEN.search(name):
        rule = "a name has no spaces, quotation marks or any of \\ / * ? < > | , # :"
    elif name.startswith(("-", "_", "+")) or not name.strip("."):
        rule = "a name does not start with -, _ or +, and is not only dots"
    elif len(name.encode(errors="replace")) > _LONGEST_BYTES:
        rule = f"a name has {_LONGEST_BYTES} bytes at most"
    elif any(name == StateIndex(cluster, kind).name for kind in STATE_INDICES):
        rule = "our own state is kept under that name"
    else:
        return ""
    return f'"{name}" cannot name a new index: {rule}.'
