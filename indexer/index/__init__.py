"""`Index`: all that can be done to one index. The commands and the admin pages call it.

Each method imports what it needs, so that a command loads no more than it uses.
"""

from indexer.index.curating import Curating, read_rules
from indexer.index.resources import Resources, component_template
from indexer.index.running import Running, all_runs, check_cluster
from indexer.index.searching import Searching
from indexer.index.tuning import Tuning

__all__ = ["Index", "Resources", "all_runs", "check_cluster", "component_template", "read_rules"]


class Index(Running, Searching, Curating, Tuning):
    """An index, alias or pattern. It need not exist yet: `load` creates it."""
