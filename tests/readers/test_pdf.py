"""The PDFs are written here, a line of type at a time. A loopback server stands in for GROBID."""

import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from indexer.readers import read_documents
from indexer.readers.pdf import grobid

ROMAN, BOLD, ITALIC = "Times-Roman", "Times-Bold", "Times-Italic"
LEFT = [
    "Zeolite membranes part one gas from another at a",
    "low cost, and a real-time probe follows the per-",
    "meance of each of them. The same kind of real-",
    "time probe was used for all of the runs with flue",
]
RIGHT = [
    "gas that we report here, and it never failed us in",
    "the whole of the two years that the work took, so",
    "we see no reason to look for another kind of probe.",
]
BODY = " ".join(LEFT + RIGHT).replace("per- ", "per").replace("real- ", "real-")
TEI = b"<TEI><teiHeader><titleStmt><title>From GROBID</title></titleStmt></teiHeader></TEI>"


def text(x, y, words, size=10, font=ROMAN, turn="1 0 0 1"):
    return f"BT /{font} {size} Tf {turn} {x} {792 - y} Tm ({words}) Tj ET"


def column(x, y, lines, size=10, font=ROMAN):
    return [text(x, y + 1.2 * size * row, line, size, font) for row, line in enumerate(lines)]


def pdf(*pages, trailer=""):
    fonts = "".join(
        f"/{font}<</Type/Font/Subtype/Type1/BaseFont/{font}/Encoding/WinAnsiEncoding>>"
        for font in (ROMAN, BOLD, ITALIC)
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for content in map("\n".join, pages):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>stream\n{content}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{part}\nendobj\n" for n, part in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode("cp1252")


def two_columns(y=300):
    return column(72, y, LEFT) + column(320, y, RIGHT)


@pytest.mark.parametrize("drawn", ["in order", "right first", "across"])
def test_two_columns_are_read_in_order_and_split_words_are_mended(read_one, drawn):
    left, right = column(72, 300, LEFT), column(320, 300, RIGHT)
    across = [line for pair in zip(left, [*right, ""], strict=True) for line in pair]
    lines = {"in order": left + right, "right first": right + left, "across": across}[drawn]
    document = read_one("a.pdf", pdf([text(150, 90, "Zeolite Membranes", 18, BOLD), *lines]))
    assert (document.title, document.text) == ("Zeolite Membranes", BODY)


def test_an_ieee_layout(read_one):
    page = [
        *column(110, 80, ["Zeolite Membranes for the", "Parting of Flue Gas"], 24),
        text(200, 150, "First Author and Second Author", 11),
        text(30, 500, "arXiv:2001.00001v1 [cs.IR] 1 Jan 2020", 20, turn="0 1 -1 0"),
        *column(
            72, 200, ["Abstract—We part gases with thin zeolite films", "at low cost."], 9, BOLD
        ),
        *column(72, 230, ["Index Terms—Zeolite, flue gas, thin", "film."], 9, BOLD),
        text(130, 280, "I. INTRODUCTION"),
        text(72, 312, "Z", 28, BOLD),
        text(91, 300, LEFT[0][1:]),
        *column(91, 312, LEFT[1:]),
        *column(320, 200, RIGHT),
        text(400, 260, "REFERENCES"),
        *column(
            320, 275, ["[1] A. Anon, “On the failure of valves,” in Proc.", "Valves, 2019."], 8
        ),
    ]
    document = read_one("a.pdf", pdf(page))
    assert document.title == "Zeolite Membranes for the Parting of Flue Gas"
    assert document.abstract == "We part gases with thin zeolite films at low cost."
    assert document.keywords == ("Zeolite", "flue gas", "thin film")
    assert (
        document.text == f"# I. INTRODUCTION\n\n{BODY}\n\n# References\n\nOn the failure of valves"
    )


def test_an_elsevier_layout(read_one):
    page = [
        text(200, 80, "Membrane Science and Gas Technology", 14),
        text(200, 105, "journal homepage: www.example.org", 8),
        text(72, 140, "Zeolite membranes for flue gas", 13.5),
        text(72, 160, "First Author, Second Author", 10.5),
        text(72, 190, "A R T I C L E I N F O", 7),
        text(72, 205, "Keywords:", 6.5, ITALIC),
        *column(72, 213, ["Zeolite membrane", "Gas", "Film", "Cost"], 6.5),
        text(220, 190, "A B S T R A C T", 7),
        *column(
            220, 205, ["We part gases with thin zeolite films, and we do it at low cost."], 7.5
        ),
        text(400, 214, "© 2020 The Publisher. All rights reserved.", 7.5),
        text(72, 280, "1. Introduction", font=BOLD),
        *two_columns(),
    ]
    document = read_one("a.pdf", pdf(page))
    assert document.title == "Zeolite membranes for flue gas"
    assert document.abstract == "We part gases with thin zeolite films, and we do it at low cost."
    assert document.keywords == ("Zeolite membrane", "Gas", "Film", "Cost")
    assert document.text == f"# 1. Introduction\n\n{BODY}"


def test_a_sentence_runs_on_past_running_heads_and_page_numbers(read_one):
    def page(number, lines):
        head = text(72, 40, f"Letters on membranes and on gas, page {number}")
        return [head, *column(72, 300, lines), text(300, 760, number)]

    title = text(72, 90, "Zeolite Membranes", 18)
    assert read_one("a.pdf", pdf([title, *page(1, LEFT)], page(2, RIGHT))).text == BODY


def test_line_numbers_stay_out_of_the_text(read_one):
    lines = [f"the probe {word} was sound and it was set in the" for word in "abcdefghij"]
    page = [text(72, 90, "Probes", 18), *column(72, 300, lines), *column(40, 300, range(10, 20))]
    assert read_one("a.pdf", pdf(page)).text == " ".join(lines)


def test_threads_can_read_at_once(read_one):
    data = pdf([text(72, 90, "Zeolite Membranes", 18), *two_columns()])
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: read_one("a.pdf", data).text, range(100))) == {BODY}


def test_a_scan_a_locked_file_and_a_damaged_one_are_named_as_such(refusal):
    key = "<" + "ab" * 32 + ">"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{key}/U{key}>>/ID[<00><00>]"
    assert "scan" in refusal("a.pdf", pdf(["0 0 612 792 re f"]))
    assert "locked" in refusal("a.pdf", pdf(two_columns(), trailer=lock))
    assert "damaged" in refusal("a.pdf", pdf(two_columns())[:60])


def test_a_long_pdf_over_the_limit_is_refused_before_any_word_is_placed(refusal, monkeypatch):
    placed = []
    monkeypatch.setattr("indexer.readers.pdf.words._words", placed.append)
    monkeypatch.setattr("indexer.readers.records.MAX_CHARACTERS", 2 * len(BODY))
    assert "over the limit" in refusal("a.pdf", pdf(*[two_columns()] * 101))
    assert placed == []


@pytest.fixture
def server(monkeypatch):
    class Replay(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(
                (self.path, self.rfile.read(int(self.headers["Content-Length"])))
            )
            status, body = server.replies.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    monkeypatch.setattr(grobid, "BUSY_PAUSE", 0.01)
    with HTTPServer(("127.0.0.1", 0), Replay) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_busy_grobid_is_asked_again_and_told_not_to_call_out(read_one, server):
    server.replies = [(503, b""), (200, TEI)]
    data = pdf(two_columns())
    document = read_one("paper.pdf", data, grobid_url=server.url)
    assert (document.id, document.title) == ("paper", "From GROBID")
    path, form = server.requests[1]
    assert path == "/api/processFulltextDocument"
    assert b'name="input"' in form and data in form
    assert b'name="consolidateHeader"\r\n\r\n0\r\n' in form


@pytest.mark.parametrize(
    ("reply", "cause"),
    [((204, b""), "no article"), ((500, b""), "Check the file"), ((200, b"<html/>"), "not TEI")],
)
def test_grobid_failures_name_their_cause(refusal, server, reply, cause):
    server.replies = [reply]
    assert cause in refusal("a.pdf", pdf(two_columns()), grobid_url=server.url)


def test_a_grobid_that_is_down_is_named(refusal, server):
    server.shutdown()
    server.server_close()
    assert "did not answer" in refusal("a.pdf", pdf(two_columns()), grobid_url=server.url)


def test_real_grobid_replies_are_read_like_their_files(read_one, server, shared_data):
    paths = sorted((shared_data / "formats" / "pdf").glob("*.tei.xml"))
    server.replies = [(200, path.read_bytes()) for path in paths]
    assert paths
    for expected in read_documents(paths):
        found = read_one(f"{expected.id}.pdf", pdf(two_columns()), grobid_url=server.url)
        assert found == expected
        assert found.title and found.abstract and "# References" in found.text
