"""`Index`: all that can be done to one index. The commands and the admin pages call it.

Each method imports what it needs, so that a command loads no more than it uses.
"""

from indexer.index.curating import Curating, read_rules
from indexer.index.running import Running, all_runs, check_cluster
from indexer.index.searching import Searching

__all__ = ["Index", "all_runs", "check_cluster", "read_rules"]


class Index(Running, Searching, Curating):
    """An index, alias or pattern. It need not exist yet: `load` creates it."""
