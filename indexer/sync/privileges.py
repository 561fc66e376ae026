"""Which privileges of `es_templates/role.json` a user lacks."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from es_templates import load_template
from indexer.cluster import Cluster, path
from indexer.corpus.jobs import Job

# Without these there is no change feed, and runs scan.
_OPTIONAL = {"monitor", "maintenance"}
_WRITING = {"index", "delete"}
# The one action, because the named privilege that holds it, `manage`, may also delete the index.
_MAPPING = "indices:admin/mapping/put"


@dataclass(frozen=True)
class Need:
    index: str
    names: list[str]
    optional: bool


def missing_privileges(cluster: Cluster, job: Job | None, adds_mapping: bool) -> list[Need] | None:
    """None where the cluster cannot say."""
    if cluster.kind != "elasticsearch":
        return None
    source, ours = (entry["privileges"] for entry in load_template("role")["indices"])
    wanted = {f"{cluster.settings.state_prefix}-*": ours}
    if job:
        unused = set() if adds_mapping else {_MAPPING}
        if job.into:
            wanted[job.into], unused = ours, _WRITING | {_MAPPING}
        used = [privilege for privilege in source if privilege not in unused]
        wanted |= dict.fromkeys(_names_addressed(cluster, job.index), used)
    body = {"index": [{"names": [name], "privileges": names} for name, names in wanted.items()]}
    target = "/_security/user/_has_privileges"
    found = cluster.request("POST", target, body=body, allow=(400, 404, 405, 500))
    if found is None:
        return None
    lacking = {
        index: sorted(name for name, granted in privileges.items() if not granted)
        for index, privileges in found["index"].items()
    }
    return [
        Need(index, names, set(names) <= _OPTIONAL) for index, names in lacking.items() if names
    ]


def _names_addressed(cluster: Cluster, name: str) -> list[str]:
    """Runs address the indices behind an alias, which its privileges do not reach.

    Those on a data stream do reach its backing indices.
    """
    given = name.split(",")
    found = cluster.request("GET", path(name), allow=(403, 404))
    behind = {entry.get("data_stream", index) for index, entry in (found or {}).items()}
    return given + sorted(
        index for index in behind if not any(fnmatchcase(index, pattern) for pattern in given)
    )
