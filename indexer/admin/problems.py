"""How an error reaches the caller: as JSON for programs, and as a page for people."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus

from flask import Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from indexer.admin.access import is_for_programs
from indexer.admin.service import service
from indexer.cluster import Refusal
from indexer.cluster.link import is_outage
from indexer.errors import ClusterError, FormatError, InputError, KeytermsError, UsageError
from indexer.sync.enrich import NotSetUp

MOST_MEGABYTES = 25
_PASSED_ON = (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND)


def status_of(error: KeytermsError) -> HTTPStatus:
    if is_outage(error):
        return HTTPStatus.SERVICE_UNAVAILABLE
    if isinstance(error, Refusal) and error.status in _PASSED_ON:
        return HTTPStatus(error.status)
    if isinstance(error, NotSetUp):
        return HTTPStatus.NOT_FOUND
    if isinstance(error, ClusterError):
        return HTTPStatus.BAD_GATEWAY
    if isinstance(error, FormatError):
        return HTTPStatus.INTERNAL_SERVER_ERROR
    is_callers = isinstance(error, UsageError | InputError)
    return HTTPStatus.BAD_REQUEST if is_callers else HTTPStatus.CONFLICT


def answer_ours(error: KeytermsError) -> Response:
    service().link.note(error)
    return _answer(str(error), status_of(error))


def answer_http(error: HTTPException) -> Response:
    """Flask also brings an unexpected exception here, as a bare 500, once it has logged it."""
    message = error.description or error.name
    if isinstance(error, RequestEntityTooLarge):
        message = f"A request or upload can be {MOST_MEGABYTES} MB at most. Send less at a time."
    response = _answer(message, HTTPStatus(error.code or 500))
    response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response


def _answer(message: str, status: HTTPStatus) -> Response:
    if is_for_programs():
        return make_response(jsonify(error=message), status)
    retries = status == HTTPStatus.SERVICE_UNAVAILABLE and request.method == "GET"
    page = render_template("problem.html", message=message, status=status, retries=retries)
    return make_response(page, status)


@dataclass
class FormProblem:
    message: str = ""
    status: HTTPStatus = HTTPStatus.OK


@contextmanager
def beside_the_form() -> Iterator[FormProblem]:
    """Holds back an error, for a page that shows it with what the user typed still in place."""
    problem = FormProblem()
    try:
        yield problem
    except KeytermsError as error:
        service().link.note(error)
        problem.message, problem.status = str(error), status_of(error)
