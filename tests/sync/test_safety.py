"""Refusals and `doctor`."""

import json

import pytest

from tests.sync.owner import papers, text_on


def with_mappings(mappings):
    return lambda owner: owner.create(mappings).put(papers(3))


def with_settings(settings):
    return lambda owner: owner.create(**settings).put(papers(3))


def with_versions(version):
    def fill(owner):
        owner.create().add_final_pipeline()
        # Rewrites use up sequence numbers, so that no single low version gives itself away.
        owner.put({"spent": {"text": "gone"}}).delete("spent")
        for id, source in papers(3).items():
            params = {"version": version, "version_type": "external"}
            owner.request("PUT", "_doc", id, params=params, body=source)

    return fill


def with_own_field(mappings):
    documents = {id: source | {"keyterms": ["mine"]} for id, source in papers(3).items()}
    return lambda owner: owner.create(mappings).put(documents)


def read_only(owner):
    owner.put(papers(3)).request("PUT", "_settings", body={"index.blocks.write": True})


STORED = {"properties": {"text": {"type": "text", "store": True}}}
UNSAFE = {
    "excludes": (with_mappings({"_source": {"excludes": ["n"]}}), '"n" out of _source'),
    "includes": (with_mappings({"_source": {"includes": ["text"]}}), 'only "text"'),
    "no source": (with_mappings({"_source": {"enabled": False}, **STORED}), "no _source"),
    "timestamps as versions": (with_versions(1_700_000_000), "external versions"),
    "small versions": (with_versions(3), "external versions"),
    "mapped field": (with_own_field({}), 'field "keyterms"'),
    "unmapped field": (with_own_field({"dynamic": False}), 'field "keyterms"'),
    "read-only": (read_only, "read-only"),
    "no room for fields": (with_settings({"mapping.total_fields.limit": 8}), "may have 8 fields"),
}


@pytest.mark.parametrize("case", UNSAFE)
def test_an_unsafe_index_is_refused_and_into_is_the_way_out(papers_index, cli, run, case):
    fill, cause = UNSAFE[case]
    owner, target = papers_index, papers_index.other("-keyterms")
    fill(owner)
    before = owner.state()

    for command in (["run"], ["run", "--dry-run"], ["doctor"]):
        result = cli(*command, owner.name)
        assert result.exit_code == 1
        assert cause in result.output and f"--into keyterms-of-{owner.name}" in result.output
    assert run(owner, "--into", target.name)["written"] == 3
    assert target.terms()["1"][0] == "neural network"
    assert owner.state() == before


def test_one_foreign_field_among_many_documents_is_found_before_any_write(papers_index, cli):
    owner = papers_index.create({"dynamic": False}).put(papers(150))
    before = owner.put({"odd": {"keyterms": "mine"}}).put(papers(150, first=150)).state()
    assert 'field "keyterms"' in cli("run", owner.name).stderr
    assert owner.state() == before


def test_a_foreign_field_outside_an_aliases_filter_is_found_too(papers_index, cli):
    alias = papers_index.other("-first")
    mapping = {"dynamic": False, "properties": {"n": {"type": "integer"}}}
    owner = papers_index.create(mapping, {alias.name: {"filter": {"range": {"n": {"lt": 3}}}}})
    owner.put(papers(150)).put({"odd": {"keyterms": "mine"}}).put(papers(150, first=150))
    before = owner.state()
    assert 'field "keyterms"' in cli("run", alias.name).stderr
    assert owner.state() == before


def test_into_is_a_way_out_of_an_index_that_was_made_read_only(papers_index, run):
    owner, copies = papers_index.put(papers(2)), papers_index.other("-copies")
    run(owner)
    owner.put(papers(1, first=2)).request("PUT", "_settings", body={"index.blocks.write": True})
    assert run(owner, "--into", copies.name)["written"] == 3


def test_a_derived_source_is_refused_with_the_way_out(papers_index, cli, run):
    owner = papers_index
    settings = {"settings": {"index.derived_source.enabled": True}, "mappings": STORED}
    if not owner.request("PUT", body=settings, allow=(400,)):
        pytest.skip("this engine has no derived _source")
    result = cli("run", owner.put(papers(2)).name)
    assert result.exit_code == 1 and "derives its _source" in result.stderr
    assert run(owner, "--into", owner.name + "-out")["written"] == 2


def test_the_owners_dynamic_templates_do_not_reach_our_fields(papers_index, run):
    template = {
        "all": {"match_mapping_type": "string", "mapping": {"type": "text", "copy_to": "all"}}
    }
    mappings = {"dynamic_templates": [template], "properties": {"all": {"type": "text"}}}
    owner = papers_index.create(mappings).put({"0": {"text": "Heat pumps. We like heat pumps."}})
    run(owner)

    def matches(field, value):
        return owner.request("POST", "_count", body={"query": {"term": {field: {"value": value}}}})

    assert matches("keyterms.keys", "heatpump")["count"] == 1
    assert matches("all", "pump")["count"] == 0


def test_a_document_with_key_terms_of_a_newer_format_fails_alone(papers_index, cli, run):
    owner = papers_index.put(papers(1))
    run(owner)
    newer = {"text": text_on("heat pump"), "keyterms": {"format": 99}}
    result = cli("run", owner.put({"newer": newer}).put(papers(3, first=1)).name)
    assert "Upgrade keyterms" in result.stderr and "3 written" in result.stdout
    assert cli("curate", "block", owner.name, "neural network").exit_code == 0
    assert cli("undo", owner.name).exit_code == 0
    assert owner.sources() == papers(4) | {"newer": newer}


def test_a_wrong_name_or_field_gets_its_cause_and_its_fix(lone_index, cli):
    owner = lone_index
    assert "There is no index" in cli("run", owner.name).stderr
    assert "No open index" in cli("run", owner.name + "*").stderr
    before = owner.put({"0": {"body": text_on("heat pump"), "title": None}}).state()

    for options in ([], ["--field", "title=body", "--field", "text=bodyy"]):
        result = cli("run", owner.name, *options)
        assert result.exit_code == 1 and "--field text=body\n" in result.stderr
    assert cli("run", owner.name, "--field", "body").exit_code == 2
    assert cli("run", owner.name, "--rate", 0).exit_code == 2
    assert owner.state() == before
    assert cli("runs").stdout == ""


def test_doctor_passes_a_sound_set_up_and_names_what_is_wrong(papers_index, cli):
    def verdicts(*arguments):
        result = cli("doctor", "--json", *arguments)
        found = {f["subject"]: f["verdict"] for f in map(json.loads, result.stdout.splitlines())}
        return result.exit_code, {subject for subject, v in found.items() if v == "problem"}

    owner = papers_index
    assert verdicts() == (0, set())
    assert verdicts(owner.name) == (1, {"index"})
    before = owner.put(papers(3)).state()
    assert verdicts(owner.name) == (0, set())
    assert "0 of 3 documents have key-terms" in cli("doctor", owner.name).stdout
    assert verdicts(owner.name, "--field", "text=nothing") == (1, {"fields"})
    assert owner.state() == before
