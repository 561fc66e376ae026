"""`doctor` says ok only when `run` will work."""

import json

import pytest

from indexer.cluster import path
from tests.sync.owner import Owner, papers, text_on

BLOCK = {"index.blocks.write": True}


def sound(owner, cli):
    return [owner.put(papers(3)).name]


def empty(owner, cli):
    return [owner.create().name]


def absent(owner, cli):
    return [owner.name]


def text_to_come(owner, cli):
    return [owner.put({"0": {"n": 0}}).name]


def mistyped_field(owner, cli):
    return [*sound(owner, cli), "--field", "text=txet"]


def object_as_title(owner, cli):
    return [owner.put({"0": {"title": {"en": text_on("heat pump")}}}).name]


def source_excludes(owner, cli):
    return sound(owner.create({"_source": {"excludes": ["n"]}}), cli)


def source_excludes_with_into(owner, cli):
    return [*source_excludes(owner, cli), "--into", owner.name + "-copies"]


def foreign_field(owner, cli):
    return [owner.put({"0": {"text": text_on("heat pump"), "keyterms": "mine"}}).name]


def was_run(owner, cli):
    assert cli("run", *sound(owner, cli)).exit_code == 0
    return [owner.name]


def other_destination(owner, cli):
    return [*was_run(owner, cli), "--into", owner.name + "-copies"]


def read_only_and_done(owner, cli):
    was_run(owner, cli)
    owner.request("PUT", "_settings", body=BLOCK)
    return [owner.name]


def read_only_with_new_documents(owner, cli):
    was_run(owner, cli)
    owner.put(papers(1, first=9)).request("PUT", "_settings", body=BLOCK)
    return [owner.name]


def one_of_a_pattern_read_only(owner, cli):
    sound(owner.other("-a"), cli)
    owner.other("-b").put(papers(2)).request("PUT", "_settings", body=BLOCK)
    return [owner.name + "-*"]


def alias_with_other_fields(owner, cli):
    was_run(owner, cli)
    owner.request("PUT", "_alias", owner.name + "-alias")
    return [owner.name + "-alias", "--field", "title=text"]


def closed_state_index(owner, cli):
    was_run(owner, cli)
    owner.cluster.request("POST", path(owner.cluster.state_index("leases"), "_close"))
    return [owner.put(papers(1, first=9)).name]


def blocked_state_index(owner, cli):
    was_run(owner, cli)
    Owner(owner.cluster, owner.cluster.state_index("leases")).request(
        "PUT", "_settings", body=BLOCK
    )
    return [owner.put(papers(1, first=9)).name]


PROBLEMS = {
    sound: None,
    empty: None,
    text_to_come: None,
    read_only_and_done: None,
    source_excludes_with_into: None,
    absent: "index",
    mistyped_field: "fields",
    object_as_title: "fields",
    source_excludes: "mapping",
    foreign_field: "mapping",
    other_destination: "mapping",
    read_only_with_new_documents: "mapping",
    one_of_a_pattern_read_only: "mapping",
    alias_with_other_fields: "mapping",
    closed_state_index: "state",
    blocked_state_index: "state",
}


@pytest.mark.parametrize("set_up", PROBLEMS)
def test_doctor_agrees_with_run(request, cli, set_up):
    expected = PROBLEMS[set_up]
    owner = request.getfixturevalue("lone_index" if expected == "state" else "papers_index")
    arguments = set_up(owner, cli)

    doctor = cli("doctor", "--json", *arguments)
    findings = map(json.loads, doctor.stdout.splitlines())
    problems = [finding["subject"] for finding in findings if finding["verdict"] == "problem"]
    assert next(iter(problems), None) == expected
    assert bool(doctor.exit_code) == bool(cli("run", *arguments).exit_code) == bool(expected)
