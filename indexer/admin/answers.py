"""A page that answers a form gets an address of its own, so that Back and Reload can show it.

A browser keeps none of our pages, and would have to send the form again.
"""

import secrets
import threading
import time
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import quote, urlencode

from flask import Flask, flash, redirect, request
from werkzeug.wrappers import Response

from indexer.admin.access import Gate, is_from_our_page

KEPT_SECONDS = 3600
MOST_BYTES = 64 * 10**6
_PARAMETER = "answer"


class _Answer(NamedTuple):
    page: bytes
    status: int
    session: str
    until: float


class Answers:
    """In memory only, and each for the login that asked."""

    def __init__(self, app: Flask, gate: Gate) -> None:
        self._gate = gate
        self._kept: dict[str, _Answer] = {}
        self._lock = threading.Lock()
        app.before_request(self._show)
        app.after_request(self._keep)

    def _keep(self, response: Response) -> Response:
        self._drop_old()
        is_page = response.mimetype == "text/html" and not response.location
        if not (request.method == "POST" and is_page and is_from_our_page()):
            return response
        if not (session := self._gate.session_id()):
            return response
        id, until = secrets.token_urlsafe(12), time.monotonic() + KEPT_SECONDS
        with self._lock:
            self._kept[id] = _Answer(response.get_data(), response.status_code, session, until)
        return redirect(_address(request.path, id), HTTPStatus.SEE_OTHER)

    def _show(self) -> Response | None:
        if request.method != "GET" or _PARAMETER not in request.args:
            return None
        answer = self._kept.get(request.args[_PARAMETER])
        if answer and answer.session == self._gate.session_id():
            return Response(answer.page, answer.status, mimetype="text/html")
        flash("That answer is no longer kept. Send its form again.")
        # An address that only takes forms is below the page that has them.
        return redirect(_address(request.path if request.url_rule else _parent(request.path)))

    def _drop_old(self) -> None:
        now, size = time.monotonic(), 0
        with self._lock:
            for id, answer in reversed(list(self._kept.items())):
                is_open = answer.until > now and self._gate.is_open(answer.session)
                if size > MOST_BYTES or not is_open:
                    del self._kept[id]
                size += len(answer.page)


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _address(path: str, answer: str = "") -> str:
    """With this request's other parameters."""
    given = [pair for pair in request.args.items(multi=True) if pair[0] != _PARAMETER]
    query = urlencode(given + [(_PARAMETER, answer)] * bool(answer))
    return f"/{quote(path.lstrip('/'))}?{query}".removesuffix("?")
