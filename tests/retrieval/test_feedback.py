"""Feedback and the order of a pool."""

import numpy as np
import pytest

from features.document import Document
from features.keys import KeyTerm
from features.language import rules_of
from indexer import Filters, Searcher
from indexer.cluster.documents import count
from indexer.retrieval.collection import IndexedDocument
from indexer.retrieval.feedback import feedback_of
from indexer.retrieval.pool import Pool
from indexer.retrieval.rerank import scores_of
from indexer.retrieval.topics import Topic, topic_of_query


def hit(abstract="", terms=(), score=1.0):
    terms = [KeyTerm(term, term, 0.8) for term in terms]
    return IndexedDocument("index", Document(abstract=abstract), terms, language="en", score=score)


def scores(query, *hits):
    return scores_of(Pool.of(hits, topic_of_query(query, "en")))


def test_a_phrase_beats_its_words_apart():
    apart, phrase = scores("heat pump", hit("pump water heat"), hit("water heat pump"))

    assert phrase > apart


def test_a_phrase_does_not_run_from_one_hit_into_the_next():
    hits = [hit("water heat"), hit("pump water"), hit("the heat of a pump")]

    pool = Pool.of(hits, topic_of_query("heat pump", "en"))

    assert pool.phrases.tolist() == [[0], [0], [1]]


def test_a_word_akin_to_a_missing_one_counts():
    other, akin = scores("valve oscillation", hit("valve corrosion"), hit("valve oscillatory"))

    assert akin > other


def test_a_query_word_counts_for_more_where_the_hits_have_it_as_a_key_term():
    hits = [hit("describe pumps"), hit("zeolite valves"), hit("zeolite gas", ["zeolite"])]

    plain, subject, _, _ = scores("describe zeolite", *hits, hit("describe taps", ["taps"]))

    assert subject > plain


def test_no_crowd_of_like_hits_displaces_the_best_match():
    crowd = [hit(f"jaguar engine gearbox chassis trial{n}", score=2.9) for n in range(8)]
    rest = [hit(f"jaguar other{n} thing{n} word{n} item{n}", score=1) for n in range(20)]

    found = scores("jaguar", hit("jaguar prey", score=3), *crowd, *rest)

    assert found.argmax() == 0


@pytest.mark.parametrize("hits", [[hit()], [hit(), hit("the")], [hit("pump", ["IT"])] * 3])
def test_hits_with_nothing_to_tell_them_apart_score_alike(hits):
    found = scores("IT pump", *hits)

    assert np.isfinite(found).all()
    assert len(set(found)) == 1


def test_feedback_follows_the_better_hits_and_never_brings_back_a_dropped_word():
    hits = [
        hit(terms=["heat pump", "compressors", "defrosting"], score=2),
        hit(terms=["heat pump", "scroll compressor", "noise"], score=1),
    ]

    feedback = feedback_of(hits, Topic((), dropped=("Compressor",)), rules_of("en"))

    assert feedback.terms == ("heat pump", "defrosting", "noise")
    assert [word.word for word in feedback.words] == ["heat", "pump", "defrosting", "noise"]
    assert sum(word.weight for word in feedback.words) == pytest.approx(1)
    assert feedback.agreed == ("heat pump",)


def test_feedback_fetches_documents_from_among_those_that_pass_the_filter(fill, cluster, index):
    subject = "Myocardial infarction raises troponin. We measure troponin in myocardial infarction."
    secret = "Project Bluebird cures a heart attack. Project Bluebird is secret."
    records = [
        *({"id": f"lay{n}", "title": "Heart attack", "abstract": subject} for n in range(2)),
        {"id": "clinical", "title": "Troponin after myocardial infarction", "abstract": subject},
        {"id": "one term", "title": "Troponin in trout", "abstract": "Trout muscle has troponin."},
        {"id": "unrelated", "title": "Zeolite membranes", "abstract": "They separate gases."},
    ]
    hidden = [
        *({"id": f"secret{n}", "title": "Heart attack", "abstract": secret} for n in range(2)),
        {"id": "secret clinical", "title": "Myocardial infarction", "abstract": subject},
    ]
    fill(records + hidden)
    searcher = Searcher.open(index, cluster)
    public = Filters(query={"ids": {"values": [record["id"] for record in records]}})

    results = searcher.search("heart attack", public)

    assert [hit.id for hit in results.hits] == ["lay0", "lay1", "clinical"]
    assert results.total == count(cluster, index, results.query) == 3
    assert "bluebird" not in f"{results.feedback} {results.query}".lower()
    assert "bluebird" in str(searcher.search("heart attack").feedback).lower()
    # One hit agrees with no other, so a rare word finds only the document that has it.
    assert [hit.id for hit in searcher.search("trout").hits] == ["one term"]


def test_pages_of_any_size_follow_one_order_through_every_match(fill, cluster, index):
    subjects = ["heat pump", "fuel pump", "water valve", "pump seal", "heat shield"]
    fill(
        {
            "id": str(n),
            "title": f"A {subjects[n % 5]}",
            "abstract": f"{'The pump leaks. ' * (n % 7)}We test a {subjects[n % 4]} at site{n}.",
        }
        for n in range(260)
    )
    searcher = Searcher.open(index, cluster)

    whole = searcher.search("heat pump", top=300)

    ids, ranked = [hit.id for hit in whole.hits], [hit.score for hit in whole.hits]
    assert len(set(ids)) == len(ids) == whole.total > 200
    assert ranked == sorted(ranked, reverse=True)
    for top, offset in ((3, 0), (10, 0), (4, 8), (20, 20), (30, 190)):
        page = searcher.search("heat pump", top=top, offset=offset)
        assert [hit.id for hit in page.hits] == ids[offset : offset + top]
        assert page.total == whole.total
