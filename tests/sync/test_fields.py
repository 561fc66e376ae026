"""Fields that are empty so far, nested, unmapped or objects."""

import pytest

from tests.sync.owner import eventually, papers, text_on

TEXT = {"type": "text"}
PUMP = text_on("heat pump")


def records(count):
    return {str(n): {"n": n, "author": "A. N. Other"} for n in range(count)}


@pytest.mark.parametrize(
    ("mapped", "options", "later"),
    [
        ({}, [], {"abstract": PUMP}),
        ({"abstract": TEXT}, [], {"abstract": PUMP}),
        ({"body": TEXT}, ["--field", "text=body"], {"body": PUMP}),
    ],
)
def test_records_may_arrive_before_their_text(papers_index, run, mapped, options, later):
    owner = papers_index.create({"properties": mapped}).put(records(3))
    assert run(owner, *options)["failed"] == 0
    owner.edit("1", **later)
    run(owner)
    assert "heat pump" in owner.terms()["1"]


def test_a_mapped_field_may_be_empty_beside_the_text(papers_index, run, cli):
    owner = papers_index.create({"properties": {"tags": {"type": "keyword"}}}).put(papers(2))
    refused = cli("run", owner.name, "--field", "keywords=tagz")
    assert refused.exit_code == 1 and 'field "tagz"' in refused.stderr
    assert run(owner, "--field", "keywords=tags")["written"] == 2


def test_a_watch_outlives_records_without_text(papers_index, run, watching):
    owner = papers_index.create()
    run(owner, "--field", "text=body")
    with watching(owner.name) as outcome:
        owner.put(records(2))
        eventually(lambda: outcome.done() or None not in owner.terms().values())
        owner.edit("1", body=PUMP)
        eventually(lambda: outcome.done() or owner.terms()["1"])
        assert not outcome.done()
    assert "heat pump" in owner.terms()["1"]


@pytest.mark.parametrize(
    "sections",
    [{"type": "nested"}, {"type": "nested", "dynamic": False}, {"enabled": False}],
    ids=["nested", "nested and unmapped", "disabled"],
)
def test_a_field_that_only_late_documents_fill_is_read(papers_index, run, sections):
    owner = papers_index.create({"properties": {"sections": sections}}).put(records(150))
    owner.put({"late": {"sections": [{"body": PUMP}]}})
    run(owner, "--field", "text=sections.body")
    assert "heat pump" in owner.terms()["late"]


def test_the_advice_on_objects_works_when_followed(papers_index, run, cli):
    record = {
        "title": {"fr": "Une pompe à chaleur", "en": "A heat pump"},
        "abstract": [{"kind": "short", "content": {"value": PUMP}}],
        "tags": ["heating"],
    }
    owner = papers_index.put({"0": record})
    before = owner.state()
    advice = "--field title=title.en --field abstract=abstract.content.value --field keywords=tags"
    for command in ("doctor", "run"):
        result = cli(command, owner.name, "--field", "keywords=tags")
        assert result.exit_code == 1
        assert f"{advice}\n" in result.output and "will fail" in result.output
    assert owner.state() == before
    assert run(owner, *advice.split())["written"] == 1
    assert "heat pump" in owner.terms()["0"]


def test_a_few_objects_do_not_stop_the_other_documents(papers_index, run, cli):
    owner = papers_index.put(papers(5) | {"odd": {"title": {"en": "A heat pump"}}})
    assert "--field title=title.en" in cli("doctor", owner.name).stdout
    counts = run(owner, exit_code=1)
    assert (counts["written"], counts["failed"]) == (5, 1)
