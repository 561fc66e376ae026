"""What every index shares: lexicons, the model, HAL's keywords and the component template."""

from collections.abc import Callable

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from indexer.admin.pages.uploads import uploaded
from indexer.admin.problems import beside_the_form
from indexer.admin.service import service
from indexer.index import Resources, component_template
from indexer.ranking.model import Model
from indexer.stored.jobs import current_jobs, list_jobs
from indexer.wording import counted

pages = Blueprint("cluster", __name__)

HAL_RECORDS = 10_000
_READS_AGAIN = "Each index's next run reads its documents again."


@pages.route("/cluster", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    cluster, resources = service().cluster, service().resources
    with beside_the_form() as problem:
        if request.method == "POST":
            change = _CHANGES.get(request.form["action"]) or abort(400)
            flash(change(Resources(service().settings)))
            service().extractors.renew()
            return redirect(url_for(".show"))
    current = current_jobs(cluster)
    page = render_template(
        "cluster.html",
        lexicons=resources.lexicons(),
        model=resources.stored_fingerprint(),
        own_model=service().settings.model,
        hal_records=resources.count_hal(),
        hal_limit=HAL_RECORDS,
        template=component_template(),
        deleted=[job.index for job in list_jobs(cluster) if job not in current],
        problem=problem.message,
    )
    return page, problem.status


@pages.get("/cluster/keyterms.model")
def model() -> ResponseReturnValue:
    data = service().resources.stored_model() or abort(404, "The cluster has no stored model.")
    return Response(data, mimetype="application/octet-stream")


def _typed(name: str) -> str:
    return request.form.get(name, "").strip()


def _import_lexicon(resources: Resources) -> str:
    with uploaded() as files:
        entry = resources.import_lexicon(files[0], name=_typed("name"), language=_typed("language"))
    return f'Imported {counted(entry.size, "term")} as "{entry.name}". {_READS_AGAIN}'


def _remove_lexicon(resources: Resources) -> str:
    name = request.form["name"]
    if any(entry.name == name for entry, _ in resources.lexicons()):
        resources.remove_lexicon(name)
    return f'The lexicon "{name}" is removed. {_READS_AGAIN}'


def _store_model(resources: Resources) -> str:
    with uploaded() as files:
        resources.store_model(Model.load(files[0]))
    return f"The model is stored. {_READS_AGAIN}"


def _reset_model(resources: Resources) -> str:
    resources.store_model(None)
    return f"The packaged model is in use. {_READS_AGAIN}"


def _import_hal(resources: Resources) -> str:
    with uploaded(required=False) as files:
        imported = resources.import_hal(
            files,
            language=_typed("hal_language"),
            domains=_typed("domain").replace(",", " ").split(),
            limit=max(1, request.form.get("limit", HAL_RECORDS, int)),
            restart="restart" in request.form,
        )
    return f"Imported the keywords of {imported.with_keywords:,} of {imported.read:,} records."


def _remove_hal(resources: Resources) -> str:
    return f"Removed {counted(resources.remove_hal(), 'HAL record')}."


_CHANGES: dict[str, Callable[[Resources], str]] = {
    "import-lexicon": _import_lexicon,
    "remove-lexicon": _remove_lexicon,
    "store-model": _store_model,
    "reset-model": _reset_model,
    "import-hal": _import_hal,
    "remove-hal": _remove_hal,
}
