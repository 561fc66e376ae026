"""Try it: keywords suggested for a pasted text or an uploaded file, and why."""

import json
from itertools import islice
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from features.document import Document
from features.language import LANGUAGES, language_of
from indexer.admin.api.endpoints import checked
from indexer.admin.api.extraction import Record
from indexer.admin.problems import beside_the_form
from indexer.admin.service import service
from indexer.errors import InputError
from indexer.readers import Unreadable, document_from_record, read_upload, record_from_document
from indexer.stored.jobs import current_jobs

pages = Blueprint("suggest", __name__)

# About as many as a journal asks for.
KEYWORDS = 6


@pages.route("/try", methods=["GET", "POST"])
def suggest() -> ResponseReturnValue:
    found: dict[str, Any] = {}
    with beside_the_form() as problem:
        if request.method == "POST":
            _suggest(found)
    page = render_template(
        "try.html",
        indices=_indices(),
        style=request.form.get("style", service().settings.style),
        problem=problem.message,
        **found,
    )
    return page, problem.status


def _suggest(found: dict[str, Any]) -> None:
    document, *others = _kept() or given_documents()
    if file := _file_name():
        found |= {"file": file, "kept": json.dumps(record_from_document(document))}
    document = document.assuming(service().settings.language)
    if (language := language_of(document)) not in LANGUAGES:
        raise InputError(
            f'The text seems to be in "{language}". Give one in: {", ".join(LANGUAGES)}.'
        )
    index = request.form.get("index")
    extractor = service().extractors.get(index)
    explanations = extractor.explain(document, service().settings.top, request.form.get("style"))
    best = (each.keyterm.long_form or each.keyterm.term for each in explanations[:KEYWORDS])
    found |= {
        "document": document,
        "has_others": bool(others),
        "explanations": explanations,
        "subjects": service().index(index).subjects(document)
        if index and service().link.is_up
        else [],
        "keywords": list(dict.fromkeys(extractor.readable(p, language, document) for p in best)),
    }


def _file_name() -> str:
    """That of the file which is read: a new one, or else the last while its box stays ticked."""
    upload = request.files.get("file")
    return (upload and upload.filename) or request.form.get("again", "")


def _kept() -> list[Document]:
    """A browser cannot be given a file back, so what was read from it travels in the form."""
    if request.files.get("file") or "again" not in request.form:
        return []
    try:
        return [checked(Record, json.loads(request.form["kept"])).document()]
    except (ValueError, RecursionError):
        raise InputError("The file was lost on its way. Choose it again.") from None


def given_documents() -> list[Document]:
    """The first, and the next if there is one."""
    upload = request.files.get("file")
    if not (upload and upload.filename):
        typed = {
            name: request.form.get(name, "").replace("\r\n", "\n") for name in ("title", "text")
        }
        if not any(map(str.strip, typed.values())):
            raise InputError("Paste some text, or choose a file.")
        return [document_from_record(typed)]
    fields = service().extractors.fields(request.form.get("index"))
    read = read_upload(upload.filename, upload.read(), fields, service().settings.grobid_url)
    items = list(islice(read, 2))
    if not items or isinstance(items[0], Unreadable):
        raise InputError(str(items[0]) if items else f"{upload.filename} holds no document.")
    return [item for item in items if isinstance(item, Document)]


def _indices() -> list[str]:
    """This page works without a cluster, and does not wait for one."""
    with beside_the_form():
        if service().link.is_up:
            return [job.index for job in current_jobs(service().cluster)]
    return []
