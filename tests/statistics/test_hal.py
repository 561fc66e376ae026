"""HAL is replaced by a loopback server that replays replies. The live service is never asked."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from indexer.statistics.hal import harvest
from indexer.statistics.records import count_keyword_records

BAD_CURSOR = {"error": {"msg": "Unable to parse 'cursorMark'", "code": 400}}


def record(id, *keywords, **fields):
    return {"halId_s": id, "en_keyword_s": list(keywords), "domain_s": ["0.info"], **fields}


def page(cursor, *records):
    return {"response": {"docs": list(records)}, "nextCursorMark": cursor}


class Replay(BaseHTTPRequestHandler):
    """A reply is a body, or (status, body, headers)."""

    def do_GET(self):
        self.server.asked.append(parse_qs(urlsplit(self.path).query))
        reply = self.server.replies.pop(0)
        status, body, headers = reply if isinstance(reply, tuple) else (200, reply, {})
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hal(home, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Replay) as server:
        server.replies, server.asked = [], []
        monkeypatch.setenv("KEYTERMS_HAL_URL", f"http://127.0.0.1:{server.server_port}/search/")
        monkeypatch.setattr(harvest, "_SHORTEST_PAUSE", 0.01)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def cursors(hal):
    return [query["cursorMark"][0] for query in hal.asked]


def test_a_harvest_filters_pages_and_waits_out_trouble(hal, cli, cluster):
    second = page("c+/=", record("b", "laser"), record("a", "zeolite", docid=2))
    hal.replies += [
        page("b+/=", record("a", "zeolite", docid=1)),
        (429, b"", {"Retry-After": "0"}),
        (503, b"<html>", {}),
        (200, b'{"respo', {"Content-Length": 99}),
        second,
        page("c+/="),
    ]
    result = cli("hal", "import", "--domain", "info", "--domain", "phys.hist")
    assert result.exit_code == 0, result.stderr
    assert cursors(hal) == ["*", *["b+/="] * 4, "c+/="]
    assert hal.asked[0]["fq"] == ["en_keyword_s:[* TO *]", 'domain_s:("0.info" OR "1.phys.hist")']
    assert hal.asked[0]["sort"] == ["docid asc"]
    assert count_keyword_records(cluster, "hal") == 2


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((400, BAD_CURSOR, {}), "Unable to parse 'cursorMark'"),
        (BAD_CURSOR, "Unable to parse 'cursorMark'"),
        (b"<html>Maintenance</html>", "not JSON"),
        ((429, b"", {"Retry-After": "3600"}), "pause of 3600 seconds"),
    ],
)
def test_an_error_reply_stores_nothing_and_the_harvest_resumes(hal, cli, cluster, reply, message):
    hal.replies += [page("b", record("a", "zeolite")), reply, page("b", record("b", "laser"))]
    result = cli("hal", "import")
    assert result.exit_code == 1
    assert message in result.stderr
    assert count_keyword_records(cluster, "hal") == 0
    assert cli("hal", "import").exit_code == 0
    assert cursors(hal) == ["*", "b", "b"]
    assert count_keyword_records(cluster, "hal") == 2


def test_an_address_that_refuses_is_reported_without_retrying(cli, cluster):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = cli("hal", "import", "--hal-url", f"http://127.0.0.1:{deaf.getsockname()[1]}/")
    assert result.exit_code == 1
    assert "cannot be reached" in result.stderr
    assert "Still trying" not in result.stderr


def test_restart_discards_an_unfinished_harvest_and_limit_ends_one(hal, cli, cluster):
    hal.replies += [page("b", record("a", "zeolite")), BAD_CURSOR, page("b", record("c", "laser"))]
    cli("hal", "import")
    assert "1 of 1 records" in cli("hal", "import", "--restart", "--limit", 1).stdout
    assert (cursors(hal), hal.asked[-1]["rows"]) == (["*", "b", "*"], ["1"])


def test_saved_replies_are_filtered_and_one_bad_file_stops_all(cli, cluster, tmp_path):
    mixed = {"docid": 4, "keyword_s": ["valve"], "domain_s": ["0.info"]}
    records = [
        record("a", "zeolite"),
        record("b", "laser", domain_s=["0.phys"]),
        record("c", fr_keyword_s=["pompe"]),
        mixed | {"language_s": ["en"]},
        mixed | {"language_s": ["fr"], "docid": 5},
    ]
    (tmp_path / "1.json").write_text(json.dumps(records))
    (tmp_path / "2.json").write_text(json.dumps(BAD_CURSOR))
    assert "2.json: HAL answered with an error" in cli("hal", "import", tmp_path).stderr
    assert "holds 0 " in cli("hal", "status").stdout
    assert "2 of 5" in cli("hal", "import", tmp_path / "1.json", "--domain", "info").stdout
    assert cli("hal", "import", tmp_path / "1.json", "--language", "de").exit_code == 1
    assert "Removed 2 " in cli("hal", "remove").stdout


def test_real_replies_are_read_from_the_server_and_from_files(hal, cli, cluster, shared_data):
    folder = shared_data / "formats" / "hal"
    names = ("welearn-cursor-page.json", "svp-docs_with_same_kw_twice.json")
    hal.replies += [(folder / name).read_bytes() for name in names]
    assert "2 of 4" in cli("hal", "import").stdout
    assert cursors(hal)[1] == json.loads((folder / names[0]).read_bytes())["nextCursorMark"]
    assert cli("hal", "import", folder).exit_code == 0
    assert count_keyword_records(cluster, "hal") == 10


def test_keywords_chosen_together_in_hal_raise_each_other(hal, cli, index, tmp_path):
    """Both imports have the same keyword counts, so only the post-ranking can tell them apart."""
    text = (
        "Drying grain with a sorbent wheel. A sorbent wheel dries the grain, and a baffle duct "
        "spreads the air through the bin. We measure the moisture and the energy use."
    )
    (file := tmp_path / "paper.jsonl").write_text(json.dumps({"id": "1", "abstract": text}))
    cli("load", index, file)

    def score_after(*lists):
        records = [record(f"{n}-{i}", *each) for i, each in enumerate(lists) for n in range(10)]
        hal.replies.append(page("*", *records))
        assert cli("hal", "import").exit_code == cli("run", index).exit_code == 0
        found = json.loads(cli("extract", file, "--index", index, "--format", "jsonl").stdout)
        return next(term["score"] for term in found["keyterms"] if term["term"] == "baffle duct")

    apart = score_after(["sorbent wheel", "quasar"], ["baffle duct", "sonnet"])
    together = score_after(["sorbent wheel", "baffle duct"], ["quasar", "sonnet"])
    assert together > apart
