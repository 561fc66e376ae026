"""Who gets in: the two tokens, sessions opened with the first, and a limit on guessing."""

import hashlib
import os
import secrets
import threading
import time
from pathlib import Path
from typing import Literal, NamedTuple

from flask import (
    Flask,
    abort,
    g,
    make_response,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.sessions import SecureCookieSessionInterface
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import TooManyRequests, Unauthorized
from werkzeug.wrappers import Response

from indexer.errors import KeytermsError, UsageError
from indexer.settings import Settings

MOST_GUESSES = 5
GUESS_SECONDS = 60
SESSION_SECONDS = 12 * 3600
_PUBLIC = {"static", "monitoring.health"}
# The blueprints that the client token opens.
_FOR_CLIENTS = {"extraction", "enrichment", "retrieval", "topics"}
_LOGIN, _LOGOUT = "login.login", "login.logout"
_SAFE_METHODS = {"GET", "HEAD", "OPTIONS"}


class Token(NamedTuple):
    value: str
    # The variable or the file that it is in.
    place: str
    is_generated: bool


def token_for(settings: Settings, holder: Literal["admin", "client"]) -> Token:
    variable, file = f"KEYTERMS_{holder.upper()}_TOKEN", settings.home / f"{holder}-token"
    secret = settings.admin_token if holder == "admin" else settings.client_token
    if configured := secret and secret.get_secret_value().strip():
        return Token(configured, variable, is_generated=False)
    # A server whose admin token is configured may have no folder to write to.
    if holder == "client" and not token_for(settings, "admin").is_generated:
        return Token("", variable, is_generated=False)
    return Token(generated_token(file), str(file), is_generated=True)


def generated_token(file: Path) -> str:
    """Made at the first start, and readable by its owner alone."""
    try:
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            with open(file, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
                print(secrets.token_urlsafe(32), file=stream)
        token = file.read_text().strip()
    except OSError as error:
        raise KeytermsError(
            f"Cannot keep a token in {file}: {error.strerror}.\n"
            "Set KEYTERMS_ADMIN_TOKEN, or set KEYTERMS_HOME to a folder that you can write to."
        ) from None
    if token:
        return token
    raise UsageError(f"{file} holds no token. Delete it, and a new one is made.")


def is_for_programs() -> bool:
    return request.path.startswith(("/api/", "/metrics", "/health"))


def is_from_our_page() -> bool:
    """By the browser's own word, which no other site's page can give."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    # That header is sent only over TLS and to loopback.
    return (request.origin or "").partition("://")[2] == request.host


class _Guesses:
    """The different wrong tokens that each address has sent within the last minute."""

    def __init__(self) -> None:
        self._wrong: dict[str, dict[bytes, float]] = {}
        self._lock = threading.Lock()

    def judge(self, is_right: bool, guess: bytes) -> bool:
        """Past the limit the right token is refused too, or guessing could go on."""
        address, now = request.remote_addr or "", time.monotonic()
        with self._lock:
            recent = {g: end for g, end in self._wrong.pop(address, {}).items() if end > now}
            is_locked = len(recent) >= MOST_GUESSES
            if not (is_locked or is_right):
                recent[guess] = now + GUESS_SECONDS
            if recent:
                self._wrong[address] = recent
            # The addresses are in the order in which they were last seen.
            while self._wrong and max(self._wrong[first := next(iter(self._wrong))].values()) < now:
                del self._wrong[first]
        if is_locked:
            wait = int(min(recent.values()) - now) + 1
            raise TooManyRequests(
                f"Too many wrong tokens. Try again in {wait} seconds.", retry_after=wait
            )
        return is_right


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return bool(session.get("over_tls"))


class Gate:
    """Every request passes here. Sessions live in this process, so a restart ends them."""

    def __init__(self, app: Flask, token: str, client_token: str = "") -> None:
        if _digest(client_token) == _digest(token):
            raise UsageError("The client token is the same as the admin token. Give it another.")
        self._token = _digest(token)
        self._client_token = _digest(client_token or secrets.token_urlsafe())
        self._sessions: dict[str, float] = {}
        # Apart, so that someone fumbling at the form does not stop an ingest pipeline.
        self._form_guesses, self._bearer_guesses = _Guesses(), _Guesses()
        app.secret_key = secrets.token_bytes(32)
        app.session_interface = _Cookies()
        app.config["SESSION_COOKIE_SAMESITE"] = "Lax"
        app.before_request(self._admit)
        app.jinja_env.globals.update(csrf_token=_csrf_token, is_logged_in=self.is_logged_in)

    def log_in(self, token: str) -> bool:
        if not self._form_guesses.judge(self._is_right(token), secrets.token_bytes(8)):
            return False
        if self.is_logged_in():  # in another tab, whose forms stay good
            return True
        self.log_out()
        now = time.monotonic()
        self._sessions = {id: end for id, end in self._sessions.copy().items() if end > now}
        # Behind a proxy that adds TLS, only the browser's own word on the scheme reaches us.
        session["over_tls"] = (request.origin or "").startswith("https:")
        session["id"] = secrets.token_urlsafe()
        self._sessions[session["id"]] = now + SESSION_SECONDS
        return True

    def log_out(self) -> None:
        self._sessions.pop(session.get("id", ""), None)
        session.clear()

    def is_logged_in(self) -> bool:
        return bool(self.session_id())

    def session_id(self) -> str:
        """Empty unless this request is logged in."""
        id = str(session.get("id", ""))
        return id if self.is_open(id) else ""

    def is_open(self, id: str) -> bool:
        return self._sessions.get(id, 0) > time.monotonic()

    def _admit(self) -> Response | None:
        if request.endpoint in _PUBLIC:
            return None
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            # A client that keeps sending one outdated token is not guessing, and locks nobody out.
            is_client = secrets.compare_digest(_digest(token), self._client_token)
            if not self._bearer_guesses.judge(is_client or self._is_right(token), _digest(token)):
                raise _unauthorized("That is not the token.")
            # Without a rule, the answer is 404 or 405.
            if is_client and request.url_rule and request.blueprint not in _FOR_CLIENTS:
                abort(403, "The client token may only extract, enrich and search.")
            g.is_client = is_client
            return None
        if request.method == "POST" and is_from_our_page() and not is_for_programs():
            return self._admit_form()
        if request.endpoint != _LOGIN and not self.is_logged_in():
            if is_for_programs():
                raise _unauthorized("This needs the token.")
            back = request.full_path.removesuffix("?") if request.method == "GET" else "/"
            return redirect(url_for(_LOGIN, next=None if back == "/" else back))
        if request.method not in _SAFE_METHODS and not _has_csrf_token():
            abort(403, "This form has expired, or came from another site. Load its page again.")
        return None

    def _admit_form(self) -> Response | None:
        """One whose login has ended comes back with all that was typed, to be sent again."""
        if request.endpoint in (_LOGIN, _LOGOUT) or (self.is_logged_in() and _has_csrf_token()):
            return None
        if "token" in request.form and self.log_in(request.form["token"]):
            return None
        page = render_template(
            "login.html",
            held=[
                pair for pair in request.form.items(multi=True) if pair[0] not in ("csrf", "token")
            ],
            files={
                box: [f.filename for f in files] for box, files in request.files.lists() if files[0]
            },
            problem="That is not the token." * ("token" in request.form),
        )
        return make_response(page, 403 if self.is_logged_in() else 401)

    def _is_right(self, token: str) -> bool:
        return secrets.compare_digest(_digest(token), self._token)


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.strip().encode(errors="replace")).digest()


def _unauthorized(cause: str) -> Unauthorized:
    return Unauthorized(
        f'{cause} Send it as "Authorization: Bearer TOKEN". It is KEYTERMS_ADMIN_TOKEN, '
        "or else in the file that `keyterms serve` names when it starts.",
        www_authenticate=WWWAuthenticate("Bearer"),
    )


def _csrf_token() -> str:
    return str(session.setdefault("csrf", secrets.token_urlsafe()))


def _has_csrf_token() -> bool:
    sent = _digest(request.form.get("csrf", ""))
    return "csrf" in session and secrets.compare_digest(sent, _digest(session["csrf"]))
