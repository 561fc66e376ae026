"""Adding an index: pick it, choose its fields from its mapping, see a preview, and save."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from indexer.admin.problems import beside_the_form
from indexer.admin.service import index_name, service
from indexer.cluster import Cluster, path
from indexer.readers.fields import DOCUMENT_FIELDS, XML_FIELDS, Fields
from indexer.stored.jobs import list_jobs, saved_job
from indexer.stored.shards import text_paths

pages = Blueprint("adding", __name__)

# A hit's id is its `_id`.
ROLES = tuple(name for name in (*DOCUMENT_FIELDS, *XML_FIELDS) if name != "id")
_ROLE_OF = "role:"


@pages.get("/add")
def pick() -> ResponseReturnValue:
    index = request.args.get("index", "").strip()
    with beside_the_form() as problem:
        if index:
            text_paths(service().cluster, index_name(index))
            return redirect(url_for(".fields", index=index))
    names = _not_yet_added(service().cluster)
    return render_template("add.html", names=names, problem=problem.message), problem.status


@pages.route("/indices/<index>/fields", methods=["GET", "POST"])
def fields(index: str) -> ResponseReturnValue:
    candidate, cluster = service().candidate(index), service().cluster
    types = text_paths(cluster, index)
    saved, shown = saved_job(cluster, index), None
    job = saved or candidate.job()
    with beside_the_form() as problem:
        if request.method == "POST":
            job = candidate.job(_fields_from_form(job.fields), request.form.get("into", "").strip())
            if "save" in request.form:
                service().add(job)
                flash("The fields are saved. They take effect at the next run.")
                return redirect(url_for("indices.runs", index=index))
            shown = candidate.preview(fields=job.fields, into=job.into)
    roles = _roles(job.fields)
    # A path that was mapped by hand may be in `_source` alone.
    types |= {p: "not mapped" for ps in job.fields.mapped.values() for p in ps if p not in types}
    page = render_template(
        "fields.html",
        index=index,
        job=job,
        saved=saved,
        types=types,
        roles=roles,
        choices=ROLES,
        preview=shown,
        problem=problem.message,
    )
    return page, problem.status


def _roles(fields: Fields) -> dict[str, str]:
    """What each path is read as."""
    paths = {**fields.paths, **fields.mapped}
    return {each: role for role in ROLES for each in paths.get(role, ())}


def _fields_from_form(before: Fields) -> Fields:
    """Only what departs from the default, so that a field which the index gains later is read."""
    chosen = {
        name.removeprefix(_ROLE_OF): role
        for name, role in request.form.items()
        if name.startswith(_ROLE_OF)
    }
    roles = _roles(before)
    if all(roles.get(each, "") == role for each, role in chosen.items()):
        return before
    mapped = {role: tuple(each for each in chosen if chosen[each] == role) for role in ROLES}
    default = {name: (name,) for name in DOCUMENT_FIELDS if name in chosen}
    return Fields({role: paths for role, paths in mapped.items() if paths != default.get(role, ())})


def _not_yet_added(cluster: Cluster) -> list[str]:
    """Indices, aliases and data streams. Ours and the engine's own are hidden, or have a dot."""
    found = cluster.request("GET", path("_resolve", "index", "*"), allow=(403,)) or {}
    names = {entry["name"] for entries in found.values() for entry in entries}
    taken = {name for job in list_jobs(cluster) for name in (job.index, job.into)}
    return sorted(name for name in names - taken if not name.startswith("."))
