"""Which privileges of `es_templates/role.json` a user lacks, and whether a role hides fields."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from es_templates import load_template
from indexer.cluster import Cluster, path
from indexer.stored.jobs import Job

# Without these there is no change feed, and runs scan.
_OPTIONAL = {"monitor", "maintenance"}
_NO_SECURITY = (400, 404, 405, 500)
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
    found = cluster.request("POST", target, body=body, allow=_NO_SECURITY)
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


def hides_fields(cluster: Cluster, index: str) -> bool:
    """Whether this user's roles show only some fields of a concrete index.

    Elasticsearch itself refuses no write when one role hides fields and another allows writing.
    It does not show an API key that has roles of its own those of its owner.
    """
    if cluster.kind != "elasticsearch":
        return False
    entries = _index_entries(cluster)
    hiding = [name for entry in entries if _hides(entry) for name in entry["names"]]
    if not hiding:
        return False
    reading = [entry for entry in entries if {"read", "all"} & set(entry["privileges"])]
    showing = [name for entry in reading if not _hides(entry) for name in entry["names"]]
    names = _names_addressed(cluster, index)

    def covers(pattern: str) -> bool:
        return any(fnmatchcase(name, pattern) for name in names)

    # A regular expression, which is in Lucene's syntax, is taken to hide and never to show.
    may_hide = any(pattern.startswith("/") or covers(pattern) for pattern in hiding)
    return may_hide and not any(map(covers, showing))


def _index_entries(cluster: Cluster) -> list[Any]:
    if own := cluster.request("GET", "/_security/user/_privileges", allow=_NO_SECURITY):
        return list(own["indices"])
    user = cluster.request("GET", "/_security/_authenticate", allow=_NO_SECURITY) or {}
    if "api_key" not in user:
        return []
    found = cluster.request("GET", "/_security/api_key", params={"id": user["api_key"]["id"]})
    roles = [role for key in found["api_keys"] for role in key["role_descriptors"].values()]
    return [entry for role in roles for entry in role["indices"]]


def _hides(entry: dict[str, Any]) -> bool:
    """A user's privileges list the rules, of which one suffices; a role has just one."""
    given = entry.get("field_security")
    rules = [given] if isinstance(given, dict) else given or []
    return bool(rules) and all(
        rule.get("except") or "*" not in rule.get("grant", ()) for rule in rules
    )
