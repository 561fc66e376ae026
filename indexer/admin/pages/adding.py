"""Adding an index: one that is in the cluster, or a new one made of uploaded files."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from indexer.admin.pages.uploads import uploaded, without_folder
from indexer.admin.problems import FormProblem, beside_the_form
from indexer.admin.service import service
from indexer.cluster import Cluster, path
from indexer.readers.fields import DOCUMENT_FIELDS
from indexer.stored.jobs import list_jobs
from indexer.wording import counted

pages = Blueprint("adding", __name__)

# A flashed message travels in a cookie, which holds 4 kB.
_FAILURES_SHOWN, _LONGEST_FAILURE = 3, 300


@pages.get("/add")
def pick() -> ResponseReturnValue:
    index = request.args.get("index", "").strip()
    with beside_the_form() as problem:
        if index:
            service().candidate(index).paths()
            return redirect(url_for("fields.choose", index=index))
    return _page(problem)


@pages.post("/add")
def load() -> ResponseReturnValue:
    failures: list[str] = []
    with beside_the_form() as problem, uploaded() as files:
        typed = {name: request.form.get(f"field:{name}", "").strip() for name in DOCUMENT_FIELDS}
        mapped = {name: path for name, path in typed.items() if path}
        opened = service().patient(request.form["name"].strip())
        totals = opened.load(
            files,
            fields=mapped,
            on_failure=lambda said: failures.append(without_folder(said, files)),
        )
        flash(f"Loaded {counted(totals.loaded, 'document')}. A run gives them key-terms.")
        if failures:
            listed = [failure[:_LONGEST_FAILURE] for failure in failures[:_FAILURES_SHOWN]]
            flash("\n".join([f"{len(failures):,} could not be loaded:", *listed]), "problem")
        opened.configure()
        return redirect(url_for("indices.runs", index=opened.name))
    problem.message = "\n".join([problem.message, *failures[:_FAILURES_SHOWN]])
    return _page(problem)


def _page(problem: FormProblem) -> ResponseReturnValue:
    names = _not_yet_added(service().cluster)
    return render_template(
        "add.html", names=names, roles=DOCUMENT_FIELDS, problem=problem.message
    ), problem.status


def _not_yet_added(cluster: Cluster) -> list[str]:
    """Indices, aliases and data streams. Ours and the engine's own are hidden, or have a dot."""
    found = cluster.request("GET", path("_resolve", "index", "*"), allow=(403,)) or {}
    names = {entry["name"] for entries in found.values() for entry in entries}
    taken = {name for job in list_jobs(cluster) for name in (job.index, job.into)}
    return sorted(name for name in names - taken if not name.startswith("."))
