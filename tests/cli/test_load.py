import json

import pytest

from indexer.cluster import path
from indexer.cluster.documents import refresh


@pytest.fixture
def load(cli, index, tmp_path):
    def run(*records, options=()):
        file = tmp_path / "records.jsonl"
        lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
        file.write_text("\n".join(lines))
        return cli("load", index, file, *options)

    return run


@pytest.fixture
def stored(cluster, index):
    def search(**body):
        hits = cluster.search(index, {"size": 100, **body})["hits"]["hits"]
        return {hit["_id"]: hit["_source"] for hit in hits}

    return search


def test_documents_are_searchable_at_once_and_keep_their_other_fields(load, stored):
    record = {"id": "a/1", "title": "Zeolite membranes", "year": 2020, "venue": {"name": "X"}}
    assert load(record, {"id": "2", "title": "Lasers", "year": 1999}).exit_code == 0
    assert stored(query={"match": {"title": {"query": "membrane"}}}) == {"a/1": record}
    assert list(stored(query={"range": {"year": {"lt": 2000}}})) == ["2"]


def test_a_new_index_has_our_mapping_and_similarity(load, cluster, index):
    load({"title": "Lasers"})
    created = cluster.request("GET", path(index))[index]
    assert (
        created["mappings"]["properties"]["keyterms"]["properties"]["labels"]["type"] == "keyword"
    )
    assert created["settings"]["index"]["similarity"]["keyterms_lm"]["type"] == "LMDirichlet"


def test_loading_twice_adds_nothing_even_without_ids(load, stored):
    records = [{"title": "Lasers"}, {"title": "Masers"}, {"id": 7, "title": "Phasers"}]
    load(*records)
    assert "3 of them replaced" in load(*records).stdout
    assert len(stored()) == 3


def test_the_last_record_of_an_id_wins_across_batches(load, cluster, index):
    result = load(*({"id": number % 1100, "title": f"v{number}"} for number in range(2200)))
    assert "1,100 of them replaced" in result.stdout
    assert cluster.search(index, {})["hits"]["total"]["value"] == 1100
    assert cluster.request("GET", path(index, "_doc", "5"))["_source"]["title"] == "v1105"


def test_odd_values_lose_no_document_and_no_value(load, stored):
    odd = [
        {"year": 2020, "seen": "2020-01-01", "open": True, "note": "plain"},
        {"year": "n.d.", "seen": "never", "open": "perhaps", "note": {"now": "an object"}},
        {"date": "", "filing_date": "some day", "priority_date": {"year": 1999}},
        {"_id": "theirs", "_index": "old", "": "no name", "a": 1, "a.b": 2},
        {"serial": 2**70, "half": "\ud800", "mixed": [1, "two", {"three": 3}]},
        {"keyterms": ["their", "own"], "unindexed": "theirs too"},
        {f"column{number}": number for number in range(1200)},
    ]
    result = load(*({"id": n, "title": "Lasers", "family": "f", **o} for n, o in enumerate(odd)))
    assert result.exit_code == 0, result.stderr
    found = stored()
    for number, fields in enumerate(odd):
        source = found[str(number)]
        everything = source | source.get("unindexed", {})
        assert source["title"] == "Lasers"
        assert {name: everything[name] for name in fields} == fields
    assert found["1"]["seen"] == "never"
    assert "keyterms" not in found["5"]


def test_bad_lines_are_named_and_the_rest_load(load, stored):
    result = load(
        {"id": "1", "title": "Lasers"},
        '{"id": "2", "title": ',
        {"id": "x" * 600, "title": "A long id"},
        {"id": "4", "title": "Masers"},
    )
    assert result.exit_code == 1
    assert "records.jsonl, line 2" in result.stderr
    assert "over 512 bytes" in result.stderr
    assert set(stored()) == {"1", "4"}


def test_own_field_names_can_be_mapped(load, stored):
    load({"id": "1", "body": {"content": "Lasers"}}, options=["--field", "text=body.content"])
    assert stored()["1"]["text"] == "Lasers"


def test_a_missing_file_creates_no_index(cli, cluster, index):
    result = cli("load", index, "no-such-file.jsonl")
    assert result.exit_code == 1
    assert "no-such-file.jsonl" in result.stderr
    assert cluster.request("HEAD", path(index), allow=(404,)) is None


def test_somebody_elses_index_gets_no_field_of_ours(load, cluster, index, stored):
    cluster.create_index(index, {"mappings": {"properties": {"year": {"type": "integer"}}}})
    result = load({"id": "1", "title": "Lasers"}, {"id": "2", "title": "Masers", "year": "n.d."})
    assert result.exit_code == 1
    assert 'Document "2" was refused' in result.stderr
    assert stored() == {"1": {"id": "1", "title": "Lasers"}}


def test_a_read_only_index_gives_one_message(load, cluster, index):
    cluster.create_index(index, {"settings": {"blocks": {"write": True}}})
    result = load({"title": "Lasers"}, {"title": "Masers"})
    assert result.exit_code == 1
    assert result.stderr.count("takes no writes") == 1


def test_an_index_of_a_newer_release_is_refused(load, cluster, index, stored):
    cluster.create_index(index, {"mappings": {"_meta": {"keyterms_documents_format": 2}}})
    assert "newer release" in load({"title": "Lasers"}).stderr
    refresh(cluster, index)
    assert stored() == {}
