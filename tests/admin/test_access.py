import io
import re
import socket

import pytest
import urllib3

from indexer.admin import access
from tests.admin.harness import ABSTRACT, TOKEN, serve_command


def routes_of(app):
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in ("static", "monitoring.health"):
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                yield method, re.sub("<.*?>", "1", rule.rule)


def bearer(server, token, **options):
    headers = {"Authorization": f"Bearer {token}"}
    client = server.app.test_client()
    return client.post("/api/extract", json={"text": ""}, headers=headers, **options).status_code


def test_every_route_but_health_and_login_needs_the_token(lone_server):
    client = lone_server.app.test_client()
    routes = [route for route in routes_of(lone_server.app) if route[1] != "/login"]
    assert len(routes) > 30
    for method, address in routes:
        answer = client.open(address, method=method)
        if address.startswith(("/api/", "/metrics")):
            assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
        else:
            assert answer.location.startswith("/login"), address
    assert client.get("/health").json == {"status": "ok", "cluster": "down"}


def test_a_session_changes_nothing_without_its_own_csrf_token(lone_server):
    admin, other = lone_server.admin(), lone_server.admin()
    for method, address in routes_of(lone_server.app):
        if method != "GET":
            for form in ({}, {"csrf": other.csrf}):
                assert admin.client.open(address, method=method, data=form).status_code == 403
    assert admin.post("/try", text=ABSTRACT).status_code == 200


def test_logging_out_ends_the_session_for_a_copy_of_its_cookie_too(lone_server):
    admin, copy = lone_server.admin(), lone_server.visitor()
    cookie = admin.client.get_cookie("session")
    assert (cookie.http_only, cookie.same_site, cookie.secure) == (True, "Lax", False)
    copy.client.set_cookie("session", cookie.value)
    assert copy.get("/try").request.path == "/try"
    admin.post("/logout")
    assert copy.get("/try").request.path == "/login"


def test_a_login_through_a_tls_proxy_gets_a_secure_cookie(lone_server):
    visitor = lone_server.visitor()
    visitor.client.environ_base["HTTP_ORIGIN"] = "https://localhost"
    visitor.log_in()
    assert visitor.client.get_cookie("session").secure


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/try?a=b", "/try?a=b"), ("//a.test", "/"), ("/\\a.test", "/"), ("/\t/a.test", "/")],
)
def test_login_leads_on_only_to_a_page_of_ours(lone_server, wanted, reached):
    visitor = lone_server.visitor()
    visitor.get("/login")
    form = {"csrf": visitor.csrf, "token": TOKEN}
    answer = visitor.client.post("/login", query_string={"next": wanted}, data=form)
    assert answer.location == reached


def test_guessing_at_the_form_locks_it_for_a_minute_but_not_the_api(lone_server, monkeypatch):
    visitor = lone_server.visitor()
    assert [visitor.log_in("é").status_code for _ in range(6)] == [401] * 5 + [429]
    assert "Too many wrong tokens" in visitor.log_in().words
    assert bearer(lone_server, TOKEN) == 200
    later = access.time.monotonic() + access.GUESS_SECONDS
    monkeypatch.setattr(access.time, "monotonic", lambda: later)
    assert visitor.log_in().request.path == "/"


def test_guessing_bearer_tokens_locks_that_address_but_an_outdated_one_does_not(lone_server):
    assert {bearer(lone_server, "outdated") for _ in range(20)} == {401}
    assert bearer(lone_server, TOKEN) == 200
    assert [bearer(lone_server, guess) for guess in ("", *"abcd")] == [401] * 4 + [429]
    assert bearer(lone_server, TOKEN) == 429
    assert bearer(lone_server, TOKEN, environ_base={"REMOTE_ADDR": "127.0.0.2"}) == 200


def test_pages_allow_no_inline_or_foreign_content(lone_server):
    for answer in (lone_server.visitor().get("/"), lone_server.admin().get("/nowhere")):
        policy = answer.headers["Content-Security-Policy"]
        assert set(re.findall(r" ([^ ;]+)(?:;|$)", policy)) == {"'none'", "'self'"}
        assert "frame-ancestors 'none'" in policy


def test_an_upload_or_a_body_past_the_limit_is_refused(lone_server):
    data = b"word " * 5_000_001
    page = lone_server.admin().post("/try", file=(io.BytesIO(data), "big.txt"))
    assert page.status_code == 413 and "25 MB at most" in page.words
    assert "25 MB at most" in lone_server.api.post("/api/extract", data=data).json["error"]


def test_serve_starts_with_no_cluster_on_loopback_with_a_token_of_its_own(home):
    with serve_command() as server:
        token = (home / "admin-token").read_text().strip()
        answer = urllib3.request(
            "POST",
            f"{server.url}/api/extract",
            json={"text": ABSTRACT},
            headers={"Authorization": f"Bearer {token}"},
        )
    assert server.url.startswith("http://127.0.0.1:") and server.returncode == 0
    assert "zeolite membrane" in [term["term"].lower()[:-1] for term in answer.json()["keyterms"]]
    assert (home / "admin-token").stat().st_mode & 0o777 == 0o600
    assert str(home / "admin-token") in server.log and token not in server.log
    assert access.generated_token(home / "admin-token") == token
    assert access.generated_token(home / "another") != token


def test_a_port_in_use_or_a_malformed_cluster_address_is_a_clear_error(cli):
    malformed = cli("serve", "--port", 0, "--url", "nowhere")
    assert malformed.exit_code == 2 and "not a cluster's address" in malformed.stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1])
    assert result.exit_code == 1 and "Choose another --port" in result.stderr


@pytest.mark.parametrize(
    "elsewhere", [{"Origin": "http://localhost:1"}, {"Sec-Fetch-Site": "same-site"}, {}]
)
def test_only_a_form_from_our_own_page_is_carried_through_a_login(lone_server, elsewhere):
    client, form = lone_server.app.test_client(), {"text": ABSTRACT}
    assert client.post("/try", data=form, headers=elsewhere).location == "/login"
    assert client.post("/login", data={"token": TOKEN}, headers=elsewhere).status_code == 403
    held = client.post("/try", data=form, headers={"Origin": "http://localhost"})
    assert held.status_code == 401 and ABSTRACT in held.text and "Suggestions" not in held.text


def test_the_answer_to_a_form_is_shown_only_to_the_login_that_sent_it(lone_server):
    admin, other = lone_server.admin(), lone_server.admin()
    admin.client.environ_base["HTTP_ORIGIN"] = "http://localhost"
    address = admin.post("/try", text=ABSTRACT).request.full_path
    assert ABSTRACT in admin.get(address).words
    assert "no longer kept" in other.get(address).words
