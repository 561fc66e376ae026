import json
import random
import string

import pytest

from features.document import Document
from indexer import Searcher, describe_topic

ABSTRACT = "A washing machine has a bubble generator (12) that feeds air bubbles into the drum."


def patent(id, date="", **more):
    abstract = f"{ABSTRACT} It is model {id.encode().hex()}."  # a repeated one would be one hit
    return {"id": id, "title": "Washing machine", "abstract": abstract, "date": date} | more


@pytest.mark.parametrize(
    ("body", "run"), [(None, True), ({"mappings": {"date_detection": False}}, False)]
)
def test_prior_art_is_earlier_and_of_another_family(fill, found, jsonl, body, run):
    fill(
        [
            patent("old", "1990-01-01"),
            patent("undated"),
            patent("on the priority date", "1995-05-05"),
            patent("before filing", "1996-01-01"),
            patent("before publication", "1997-01-01"),
            patent("later", "2001-01-01"),
            patent("EP1234567A1", "1990-01-01"),
            patent("EP1234567B1", "1990-01-01"),
            patent("named by the topic", "1990-01-01"),
            patent("names the topic", "1990-01-01", family=["EP1234567A1"]),
            patent("same family id", "1990-01-01", family_id="77"),
            patent("excluded", "1990-01-01"),
        ],
        body=body,
        run=run,
    )
    topic = patent("EP1234567A1", "1998-01-01", family=["named by the topic"], family_id="77")
    topic |= {"exclude": ["excluded"]}

    def prior_art(**dates):
        return set(found("similar", jsonl([topic | dates]), "--top", 50))

    earliest = {"old", "undated"}
    assert prior_art(filing_date="1996-05-05", priority_date="1995-05-05") == earliest
    assert prior_art(filing_date="1996-05-05") == earliest | {
        "on the priority date",
        "before filing",
    }
    assert prior_art() - prior_art(filing_date="1996-05-05") == {"before publication"}


def test_classes_and_shared_key_terms(fill, cli, jsonl, cluster, index, papers):
    classes = {"far": "H01M2/10", "near": "D06F39/00", "same": "D06F 17/02", "other": "A47L15/42"}
    fill([patent(id, "1990-01-01", classes=[name]) for id, name in classes.items()] + papers)
    topic = patent("topic", "2000-01-01", classes=["D06F17/02"])

    hits = Searcher.open(index, cluster).similar(Document(**topic)).hits
    run = cli("similar", index, jsonl([topic, topic | {"id": "t2"}]), "--format=trec", "--top=1")

    assert [hit.id for hit in hits[:2]] == ["same", "near"]
    assert {"washing machine", "bubble generator"} <= set(map(str.lower, hits[0].shared))
    assert [line.split()[:4] for line in run.stdout.splitlines()] == [
        ["topic", "Q0", "same", "1"],
        ["t2", "Q0", "same", "1"],
    ]
    assert "Shared key-terms: " in cli("similar", index, "--id", "defined").stdout


def test_a_topic_that_cannot_be_used_is_named_and_the_rest_are_done(fill, cli, jsonl, index):
    fill([patent("old", "1990-01-01")], run=False)
    topics = jsonl([patent("vague", "01/02/2000"), patent("good", "2000-01-01")])

    result = cli("similar", index, topics, "--format", "trec")

    assert (result.exit_code, result.stdout.split()[:3]) == (1, ["good", "Q0", "old"])
    assert "vague" in result.stderr
    assert "01/02/2000" in result.stderr
    assert cli("topic", topics).exit_code == 0
    assert 'no document with the id "x"' in cli("similar", index, "--id", "x").stderr
    assert cli("similar", index).exit_code == 2


def test_a_topic_weighs_the_zones_of_a_patent_and_needs_no_cluster(cli, jsonl):
    record = patent("p", "2000-01-01", priority_date="1999-01-01 | 1998-02-03") | {
        "claims": [
            "1. A washing machine comprising a plurality of nozzles and said impeller.",
            "2. The machine of claim 1, having a turnstile.",
        ],
        "text": "The present invention relates to laundry (FIG. 2). " * 3
        + "A hose leads out. " * 200,
    }

    topic = json.loads(cli("topic", jsonl([record]), "--format", "json").stdout)

    weights = {word["word"]: word["weight"] for word in topic["words"]}
    assert weights["washing"] > weights["drum"] > 0
    assert {"nozzles", "impeller", "laundry"} <= weights.keys()
    assert weights["impeller"] > 2 * weights.get("turnstile", 0)
    assert weights.keys().isdisjoint({"plurality", "said", "invention", "12", "FIG"})
    assert sum(weights.values()) == pytest.approx(1, abs=0.01)
    assert "washing machine" in [term["term"].lower() for term in topic["keyterms"]]
    assert topic["before"] == "1998-02-03"
    assert "before 1998-02-03 (its priority date)" in cli("topic", jsonl([record])).stdout
    assert describe_topic("").words == ()


@pytest.mark.parametrize("letters", [string.ascii_lowercase, "沸石膜分离气体压力温度"])
def test_the_query_for_a_200_page_patent_is_one_that_the_engine_takes(
    fill, cli, jsonl, cluster, index, papers, letters
):
    fill([patent("old", "1990-01-01"), *papers], run=False)
    chance = random.Random(0)
    words = ["".join(chance.choices(letters, k=9)) for _ in range(20_000)]
    record = patent("long", "2000-01-01", text=" ".join(chance.choices(words, k=100_000)))
    record |= {"claims": [f"A {w} for {w}s." for w in words[:500]]}
    record |= {"classes": [f"D06F{n}/{n}" for n in range(1, 1200)]}

    body = json.loads(cli("topic", jsonl([record]), "--format", "query").stdout)

    assert cluster.search(index, body)["hits"]["hits"][0]["_id"] == "old"
