"""Logging in with the token, and out."""

import re
from http import HTTPStatus

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from indexer.admin.access import Gate

# Browsers read "//host" and "/\host" as another site, and skip white space on the way.
_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f]*")


def pages_for(gate: Gate) -> Blueprint:
    pages = Blueprint("login", __name__)

    @pages.route("/login", methods=["GET", "POST"])
    def login() -> ResponseReturnValue:
        if request.method != "POST":
            return _onward() if gate.is_logged_in() else render_template("login.html")
        if gate.log_in(request.form.get("token", "")):
            return _onward()
        page = render_template("login.html", problem="That is not the token.")
        return page, HTTPStatus.UNAUTHORIZED

    @pages.post("/logout")
    def logout() -> ResponseReturnValue:
        gate.log_out()
        return redirect(url_for(".login"))

    return pages


def _onward() -> ResponseReturnValue:
    wanted = request.args.get("next", "")
    return redirect(wanted if _OWN_PATH.fullmatch(wanted) else "/")
