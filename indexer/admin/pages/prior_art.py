"""Prior art: an application's topic to steer, its search strings, its hits and their chart.

Nothing is kept on the server. The application travels in the form, and is read anew each time.
"""

import json
from typing import Annotated, Any

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import Field

from features.document import Document
from indexer.admin.api.endpoints import checked
from indexer.admin.api.extraction import Record
from indexer.admin.api.topics import Steered
from indexer.admin.pages.suggest import given_documents
from indexer.admin.problems import beside_the_form
from indexer.admin.service import service
from indexer.errors import InputError
from indexer.readers import record_from_document
from indexer.retrieval.exports import chart_csv, hits_csv
from indexer.retrieval.topics import Topic

pages = Blueprint("prior_art", __name__)

MOST_HITS = 100
# More do not fit side by side. The download has them all.
CHARTED_HITS = 5
_LISTS = ("boost", "drop", "add")


class Asked(Steered):
    top: Annotated[int, Field(ge=1, le=MOST_HITS)] = 10


@pages.route("/indices/<index>/prior-art", methods=["GET", "POST"])
def search(index: str) -> ResponseReturnValue:
    service().job(index)
    shown: dict[str, Any] = {"typed": _typed()}
    with beside_the_form() as problem:
        if request.method == "POST" or "id" in request.args:
            document, *others = _documents(index)
            shown |= {"record": json.dumps(record_from_document(document)), "has_others": others}
            asked = checked(Asked, shown["typed"])
            shown["topic"] = topic = service().topic(index, document, asked.steering())
            if download := request.form.get("download"):
                return _download(download, index, topic, asked.top)
            opened = service().index(index)
            shown["results"] = results = opened.similar(topic, top=asked.top)
            if topic.features:
                shown["chart"] = opened.chart(topic, results.hits[:CHARTED_HITS])
            if topic.terms:
                shown["strings"] = opened.search_strings(topic)
    page = render_template("prior_art.html", index=index, problem=problem.message, **shown)
    return page, problem.status


def _typed() -> dict[str, Any]:
    """A box holds terms with semicolons between them, and a term's button sends one more."""
    values = {name: request.values.get(name, "").strip() for name in Asked.model_fields}
    terms = {name: ";".join(request.values.getlist(name)).split(";") for name in _LISTS}
    lists = {name: list(dict.fromkeys(filter(None, map(str.strip, terms[name])))) for name in terms}
    return {name: value for name, value in (values | lists).items() if value}


def _documents(index: str) -> list[Document]:
    if request.method == "GET":
        return [service().entry(index, request.args["id"]).document]
    if "record" not in request.form:
        return [document.assuming(service().settings.language) for document in given_documents()]
    try:
        return [checked(Record, json.loads(request.form["record"])).document()]
    except (ValueError, RecursionError):
        raise InputError("The application was lost on its way. Give it again.") from None


def _download(what: str, index: str, topic: Topic, top: int) -> Response:
    if what == "topic":
        return _attachment("topic.json", json.dumps(topic.to_json(), ensure_ascii=False, indent=2))
    opened = service().index(index)
    hits = opened.similar(topic, top=top).hits
    # Without the byte order mark, Excel takes UTF-8 for its own code page.
    if what == "chart":
        return _attachment("chart.csv", f"\ufeff{chart_csv(opened.chart(topic, hits), topic.id)}")
    return _attachment("hits.csv", f"\ufeff{hits_csv(hits, topic.id)}")


def _attachment(name: str, text: str) -> Response:
    mimetype = "text/csv" if name.endswith(".csv") else "application/json"
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(text, mimetype=mimetype, headers=headers)
