"""Which privileges of `es_templates/role.json` a user lacks."""

from dataclasses import dataclass

from es_templates import load_template
from indexer.cluster import Cluster
from indexer.corpus.jobs import Job

# Without these there is no change feed, and runs scan.
_OPTIONAL = {"monitor", "maintenance"}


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
    if job and job.into:
        wanted[job.into] = ours
        source.remove("index")
    elif adds_mapping:
        source.append("manage")
    wanted |= dict.fromkeys(job.index.split(",") if job else (), source)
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
