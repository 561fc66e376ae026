"""A searcher's job, from an application to the chart, by every way in."""

import csv
import io
import json

import pytest

from indexer import Filters, Index, Steering
from indexer.readers import document_from_record
from tests.admin.harness import Server
from tests.retrieval.applications import APPLICATION, COLLECTION, FRENCH, TWIN

EARLIER = "filed before, published after"


def rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


@pytest.mark.parametrize("body", [None, {"mappings": {"date_detection": False}}])
def test_earlier_applications_are_marked_and_a_family_is_one_hit(fill, cli, index, jsonl, body):
    fill(COLLECTION, body=body)
    draft = jsonl([APPLICATION])

    def similar(*options):
        answer = json.loads(cli("similar", index, draft, "--format=json", *options).stdout)
        return {hit["id"]: hit for hit in answer["hits"]}

    hits = similar()

    assert next(iter(hits)) == "secret"
    assert (hits["secret"]["timing"], hits["secret"]["filed"]) == (EARLIER, "2011-09-01")
    assert "<" not in json.dumps(hits["secret"]["passage"])
    assert {frozenset([id, *(c["id"] for c in hit["copies"])]) for id, hit in hits.items()} == {
        frozenset(family)
        for family in (
            ["secret"],
            ["vague"],
            ["twin", "twin again"],
            ["EP1234567A1", "EP1234567B1", "US7654321B2"],
        )
    }
    assert "EP1234567B1" not in hits  # a member that was published in time stands for it
    assert similar("--any-date")["later"]["timing"] == "later"
    assert "secret" not in similar("--before", "2011-09-01")
    table = cli("similar", index, draft)
    assert EARLIER.upper() in table.stdout and "Copies: " in table.stdout
    assert "against novelty" in table.stderr
    assert len(cli("similar", index, draft, "--format=trec").stdout.splitlines()) == 7
    pages = (cli("similar", index, draft, "--format=trec", "--top=4", "--page", n) for n in (1, 2))
    lines = [line.split() for page in pages for line in page.stdout.splitlines()]
    assert [line[3] for line in lines] == list("1234567") and len({line[2] for line in lines}) == 7


def test_a_page_of_hits_is_full_however_large_a_family(fill, found, jsonl):
    twins = [{"id": f"twin{n}", "abstract": TWIN} for n in range(160)]
    fill([*twins, {"id": "fall", "abstract": "A fall."}], run=False)

    assert sorted(id[:4] for id in found("similar", jsonl([APPLICATION]))) == ["fall", "twin"]


def test_every_way_in_gives_one_answer(fill, cli, found, index, jsonl, settings):
    fill(COLLECTION)
    draft, options = jsonl([APPLICATION]), ("--claim", 2, "--boost", "crank")
    printed = json.loads(cli("topic", draft, "--index", index, "--format=json", *options).stdout)
    papers, server = Index(index, settings), Server(settings)
    topic = papers.topic(document_from_record(APPLICATION), Steering(claim=2, boost=["crank"]))
    hits = papers.similar(topic).hits
    address = f"/api/indices/{index}/similar?claim=2&boost=crank"

    ids = [hit.id for hit in hits]
    assert ids[0].startswith("twin")
    assert found("similar", draft, *options) == ids
    assert found("similar", jsonl([printed], "topic.json")) == ids
    assert [h["id"] for h in server.api.post(address, json=APPLICATION).json["hits"]] == ids
    as_topic = server.api.post(f"/api/indices/{index}/similar", json=printed)
    assert [hit["id"] for hit in as_topic.json["hits"]] == ids

    chart = cli("similar", index, draft, *options, "--chart", "--format=csv").stdout
    assert server.api.post(f"{address}&chart=1&format=csv", json=APPLICATION).text == chart
    cells = {(row["feature"], row["id"]): row for row in rows(chart)}
    assert len(cells) == 6 * len(ids)
    probe = cells["1e", "secret"]
    assert probe["passage"] == "A coffee grinder has a humidity probe that sets the speed."
    assert (probe["missing"], probe["title"]) == ("motor", "'=Grinder with a probe")
    assert cells["1e", ids[0]]["place"] == cells["2a", "secret"]["place"] == "none"
    assert "1e  a humidity probe" in cli("similar", index, draft, "--chart").stdout
    batch = jsonl([APPLICATION, APPLICATION | {"id": "second"}], "batch.jsonl")
    listed = rows(cli("similar", index, batch, "--top=1", "--format=csv").stdout)
    assert [(row["topic"], row["timing"]) for row in listed] == [
        ("draft", EARLIER),
        ("second", EARLIER),
    ]

    admin, page = server.admin(), f"/indices/{index}/prior-art"
    admin.get(page)
    form = {"record": json.dumps(APPLICATION), "claim": "2", "boost": "crank"}
    assert rows(admin.post(page, **form, download="chart").text) == rows(chart)
    assert admin.post(page, **form, download="topic").json == printed
    refused = admin.post(page, **form | {"claim": "9"})
    assert refused.status_code == 400 and refused.page.xpath("//input[@name='record']")

    # What the searcher is told
    assert (
        '"fr", and these documents are in "en"'
        in papers.similar(document_from_record(FRENCH)).notes[-1]
    )
    undated = papers.similar(document_from_record(APPLICATION | {"priority_date": ""}))
    assert "later work is listed too" in undated.notes[0]
    assert not papers.search("grinder", Filters(since="2030")).notes
    vague = admin.get(f"/indices/{index}/document", id="vague")
    assert vague.status_code == 200 and "not clearly one date" in vague.words
    assert "conical burr" in admin.get(page, id="vague", any_date="1").words.lower()
    related = admin.get(f"/indices/{index}/document", id="twin again").page
    shown = [a.text for a in related.xpath("//ol[@class='list']/li/p[1]/a")]
    assert (
        shown
        == [h.title or h.id for h in papers.similar(papers.topic_for("twin again")).hits]
        == ["Grinder", "Lamp for a hopper"]
    )
    server.service.scheduler.close()
