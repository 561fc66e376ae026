"""The Flask application, put together."""

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from indexer.admin import problems
from indexer.admin.access import Gate
from indexer.admin.answers import Answers
from indexer.admin.api import enrichment, extraction, openapi, operations, retrieval, topics
from indexer.admin.monitoring import monitor
from indexer.admin.pages import (
    adding,
    browse,
    checks,
    cluster,
    curation,
    fields,
    indices,
    login,
    prior_art,
    suggest,
    vocabulary,
)
from indexer.admin.pages.formats import FILTERS
from indexer.admin.service import Service
from indexer.errors import KeytermsError

_APIS = (extraction.api, enrichment.api, retrieval.api, topics.api, operations.api)
_PAGES = (
    indices,
    adding,
    fields,
    browse,
    prior_art,
    curation,
    vocabulary,
    checks,
    cluster,
    suggest,
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def create_app(service: Service, token: str, client_token: str = "") -> Flask:
    app = Flask(__name__)
    app.extensions["keyterms"] = service
    most_bytes = problems.MOST_MEGABYTES * 10**6
    app.config.update(MAX_CONTENT_LENGTH=most_bytes, MAX_FORM_MEMORY_SIZE=most_bytes)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_env.filters.update(FILTERS)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    monitor(app, service)
    # These run in reverse, so it also sees the response that `Answers` gives in a page's place.
    app.after_request(_with_headers)
    gate = Gate(app, token, client_token)
    Answers(app, gate)
    app.register_blueprint(login.pages_for(gate))
    for module in _PAGES:
        app.register_blueprint(module.pages)
    for api in _APIS:
        app.register_blueprint(api.routes)
    app.add_url_rule("/api/openapi.json", "openapi", lambda: openapi.document(_APIS))
    app.register_error_handler(KeytermsError, problems.answer_ours)
    app.register_error_handler(HTTPException, problems.answer_http)
    return app


def _with_headers(response: Response) -> Response:
    response.headers.extend(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response
