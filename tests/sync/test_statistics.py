"""Statistics from aggregations, and the blobs that hold them."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

from features.statistics import Statistics, tally_documents, tally_keywords
from indexer.cluster import blobs, path
from indexer.cluster.documents import refresh
from indexer.errors import FormatError
from indexer.neighbours.profiles import count_documents
from indexer.neighbours.sample import samples_of
from indexer.ranking.model import Model
from indexer.statistics import records, snapshots
from indexer.stored.hits import read_index
from tests.sync.owner import SUBJECTS, papers, text_on


def keyworded(count, first=0):
    """Documents on many subjects, two in three with keywords."""
    chance, words = random.Random(first), " ".join(SUBJECTS).split()
    documents = {}
    for n in range(first, first + count):
        subjects = [" ".join(chance.sample(words, 2)) for _ in range(3)]
        keywords = [*subjects[:2], "energy"] if n % 3 else []
        documents[str(n)] = {"text": " ".join(map(text_on, subjects)), "keywords": keywords}
    return documents


def assert_counted_as_locally(owner, imported=()):
    documents = list(read_index(owner.cluster, owner.name))
    tallies = tally_documents(replace(document, keywords=()) for document in documents)
    expected = Statistics.count([*tallies, *imported]).to_arrays()
    profiles = [each.profile for each in count_documents(documents, Model.packaged())]
    expected |= samples_of(profiles)["en"].to_arrays("en")
    statistics, samples = snapshots.load_snapshot(owner.cluster, owner.name)
    found = statistics.to_arrays() | samples["en"].to_arrays("en")
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_array_equal(found[name], expected[name], err_msg=name)


def snapshot_of(owner):
    return snapshots.current_snapshot(owner.cluster, owner.name)


def test_counts_are_exact_through_edits_and_deletions(papers_index, cli, run):
    owner = papers_index.create(number_of_shards=2).put(keyworded(120))
    run(owner)
    assert snapshot_of(owner).sizes["terms"] > 100 and snapshot_of(owner).sizes["labels"] > 100
    assert_counted_as_locally(owner)

    owner.delete("1")
    owner.edit("2", keywords=[])
    owner.edit("4", text=text_on("heat pump"))
    before = owner.state()
    assert json.loads(cli("stats", owner.name, "--json").stdout)["census"]["sampled"] == 119
    assert_counted_as_locally(owner)
    assert owner.state() == before


def test_a_snapshot_is_taken_when_a_tenth_has_changed_and_rewrites_nothing(papers_index, run):
    owner = papers_index.put(papers(100))
    run(owner)
    for id in range(20):
        owner.edit(str(id), n=-1)
    owner.put(papers(5, first=100))
    run(owner)
    assert snapshot_of(owner).version == 1
    owner.put(papers(6, first=105))
    assert run(owner)["written"] == 6
    assert (snapshot_of(owner).version, snapshot_of(owner).census.sampled) == (2, 111)
    owner.delete(*map(str, range(30)))
    assert run(owner)["written"] == 0
    assert (snapshot_of(owner).version, snapshot_of(owner).census.sampled) == (3, 81)


def test_the_sample_keeps_its_size_as_the_collection_grows_and_shrinks(
    papers_index, run, monkeypatch
):
    monkeypatch.setattr(records, "SAMPLE_SIZE", 60)
    owner = papers_index.put(keyworded(60))
    run(owner)
    assert snapshot_of(owner).census.sampled == 60
    run(owner.put(keyworded(240, first=60)))
    assert 40 < snapshot_of(owner).census.sampled < 80
    assert snapshot_of(owner).census.keyworded == sum(
        records.rank_of(str(n)) < 60 / 300 for n in range(300) if n % 3
    )
    owner.delete(*map(str, range(250)))
    assert run(owner)["written"] == 0
    assert_counted_as_locally(owner)


def test_imported_keywords_enter_the_next_snapshot_but_not_its_size(lone_index, run, monkeypatch):
    monkeypatch.setattr(snapshots, "BUCKETS", 100)
    owner = lone_index.put(papers(6))
    run(owner)
    keywords = [f"{one} {other}" for one in SUBJECTS for other in ("design", "cost", "test")]
    imported = dict.fromkeys("012", *tally_keywords([keywords], ["en"]))
    for _ in range(2):
        records.put_keyword_records(owner.cluster, "hal", imported)
    assert records.count_keyword_records(owner.cluster, "hal") == 3
    run(owner)
    assert_counted_as_locally(owner, imported.values())
    assert records.delete_keyword_records(owner.cluster, "hal") == 3
    run(owner)
    assert_counted_as_locally(owner)


def test_a_blob_is_replaced_whole_and_a_damaged_one_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(blobs, "CHUNK_BYTES", 4)
    assert blobs.get_blob(cluster, "a/b") is None and blobs.list_blobs(cluster) == []
    blobs.put_blob(cluster, "a/b", b"first version")
    blob = blobs.put_blob(cluster, "a/b", b"second version", terms=2)
    assert blobs.get_blob(cluster, "a/b") == b"second version"
    assert [(b.name, b.details) for b in blobs.list_blobs(cluster, "a/")] == [("a/b", {"terms": 2})]

    cluster.request("DELETE", path(cluster.state_index("blobs"), "_doc", blob.chunks[1]))
    with pytest.raises(FormatError, match="damaged"):
        blobs.get_blob(cluster, "a/b")
    assert blobs.delete_blob(cluster, "a/b")
    refresh(cluster, cluster.state_index("blobs"))
    assert cluster.request("GET", path(cluster.state_index("blobs"), "_count"))["count"] == 0
