"""What a name stands for: which names share labels and rules, and which may not both be run."""

import json
import time
from dataclasses import replace

import pytest

from indexer.cluster import connect
from indexer.errors import KeytermsError
from indexer.readers.fields import DEFAULT_FIELDS
from indexer.stored.aliases import changes_without_writes
from indexer.stored.jobs import Job, job_for
from indexer.sync.survey import Survey
from tests.subjects.farming import THESAURUS
from tests.sync.owner import eventually, papers, text_on

SECRET = "secret merger plan"
DEFINES = f"The {SECRET} (SMP) is studied. The {SECRET} is long, and the {SECRET} is costly."
USES = "SMP for servers. SMP is studied, and we measure SMP.\nKeywords: SMP"
TENANTS = {"properties": {"tenant": {"type": "keyword"}}}


def tenant(name):
    return {"filter": {"term": {"tenant": {"value": name}}}}


def documents(tenant, *texts):
    return {f"{tenant}{n}": {"tenant": tenant, "text": text} for n, text in enumerate(texts)}


def labels(owner, id):
    return owner.sources()[id]["keyterms"]["labels"]


def set_alias(owner, alias, definition):
    owner.request("PUT", "_alias", alias.name, body=definition)
    return alias


def block(owner, kind="write"):
    owner.request("PUT", "_settings", body={f"index.blocks.{kind}": True})


def refusal(cli, name, *options):
    """What `run` says. `--dry-run` and `doctor` must refuse with the same reason."""
    refused = cli("run", name, *options)
    assert refused.exit_code == 1
    reason = refused.stderr.partition("Error: ")[2].split(". ")[0].splitlines()[0]
    for command in (["run", "--dry-run"], ["doctor"]):
        result = cli(*command, name, *options)
        assert result.exit_code == 1 and reason in result.output
    return refused.stderr


@pytest.fixture(params=["filter"])
def tenants(request, papers_index):
    """An index and two aliases. Only the first one's documents define "SMP"."""
    owner, a, b = papers_index.create(TENANTS), papers_index.other("-a"), papers_index.other("-b")
    for alias, name in (a, "a"), (b, "b"):
        set_alias(owner, alias, tenant(name) if request.param == "filter" else {"routing": name})
    a.put(documents("a", DEFINES, DEFINES, DEFINES, USES, text_on("heat pump")))
    b.put(documents("b", USES, text_on("heat pump")))
    return owner, a, b


@pytest.mark.parametrize("tenants", ["filter", "routing"], indirect=True)
def test_nothing_of_one_alias_reaches_another_of_the_same_index(tenants, cli, run):
    owner, a, b = tenants
    assert [run(alias)["written"] for alias in (b, a, b)] == [2, 5, 0]
    assert cli("curate", "block", a.name, "heat pump").exit_code == 0
    run(b, "--full")

    assert SECRET in labels(owner, "a3") and "heat pump" not in labels(owner, "a4")
    assert "SMP" in labels(owner, "b0") and "heat pump" in labels(owner, "b1")
    assert "has no rules" in cli("curate", "list", b.name).stderr
    for command, *more in (
        ["facets"],
        ["facets", "--prefix", "s"],
        ["facets", "--label", "SMP"],
        ["facets", "SMP"],
        ["search", "SMP"],
    ):
        answer = cli(command, b.name, *more, "--format", "json")
        assert answer.exit_code == 0 and "merger" not in answer.stdout

    assert cli("undo", b.name).exit_code == 0
    assert "heat pump" in cli("curate", "list", a.name).stdout
    assert {id[0] for id, terms in owner.terms().items() if terms} == {"a"}


def test_saved_fields_stay_with_their_filter(tenants, run):
    owner, a, b = tenants
    run(a, "--field", "abstract=text", "--field", "text=")
    twin = set_alias(owner, owner.other("-twin"), tenant("a"))
    assert job_for(owner.cluster, b.name).fields == DEFAULT_FIELDS
    assert run(b)["written"] == 2
    assert run(twin)["written"] == 0


def test_a_document_that_moves_to_another_alias_gets_its_labels(tenants, run):
    owner, a, b = tenants
    run(a)
    assert SECRET in labels(owner, "a3")
    owner.edit("a3", tenant="b")
    run(b)
    assert "SMP" in labels(owner, "a3") and SECRET not in labels(owner, "a3")


def test_an_alias_that_is_given_another_filter_leaves_the_collection_it_shared(tenants, cli, run):
    owner, a, b = tenants
    set_alias(owner, b, tenant("a"))
    run(a), run(b)
    assert SECRET in cli("curate", "list", b.name).stdout
    set_alias(owner, b, tenant("b"))
    run(b)
    assert SECRET not in labels(owner, "b0") and SECRET not in cli("curate", "list", b.name).stdout
    assert SECRET in cli("curate", "list", a.name).stdout


def test_a_vocabulary_is_its_aliases_alone_and_outlasts_a_new_filter(tenants, cli, run, tmp_path):
    owner, a, b = tenants
    owner.put(documents("b", text_on("rice")) | documents("c", text_on("rice")))
    (tmp_path / "thesaurus").write_text(THESAURUS)
    run(a), run(b)
    assert cli("vocabulary", "set", a.name, tmp_path / "thesaurus").exit_code == 0
    set_alias(owner, a, {"filter": {"terms": {"tenant": ["a", "c"]}}})
    run(a), run(b)
    sources = owner.sources()
    assert sources["c0"]["keyterms"]["subject_labels"] == ["Rice"]
    assert "subjects" not in sources["b0"]["keyterms"]


def test_undo_names_the_documents_that_have_left_its_alias(tenants, cli, run):
    owner, a, b = tenants
    run(a), run(b)
    assert cli("undo", b.name).exit_code == 0
    owner.edit("a0", tenant="nobody")
    undone = cli("undo", a.name)
    assert undone.exit_code == 1 and f'1 in "{owner.name}" are outside' in undone.stderr
    assert cli("undo", owner.name).exit_code == 0
    assert not any(owner.terms().values())


@pytest.mark.parametrize("order", ["index, alias", "alias, index", "alias, wider"])
def test_the_second_name_for_a_document_is_refused(tenants, cli, run, order):
    owner, a, _ = tenants
    wider = set_alias(owner, owner.other("-w"), {"filter": {"terms": {"tenant": ["a", "b"]}}})
    first, second = ({"index": owner, "alias": a, "wider": wider}[n] for n in order.split(", "))
    run(first)
    before = owner.state()
    assert f'"{first.name}" was run first' in refusal(cli, second.name)
    assert run(second, "--into", owner.name + "-copies")["written"] > 0
    assert run(first)["written"] == 0 and owner.state() == before


def test_an_overlap_that_arises_later_stops_the_second_name(tenants, cli, run, watching):
    owner, a, b = tenants
    run(b)
    with watching(a.name) as watch:
        eventually(lambda: owner.terms()["a0"])
        owner.put({"both": {"tenant": ["a", "b"], "text": USES}}, refresh=False)
        with pytest.raises(KeytermsError, match='both hold the document "both"'):
            watch.result(60)
    assert 'the document "both"' in refusal(cli, a.name)
    assert cli("curate", "block", a.name, "SMP").exit_code == 1
    assert run(b)["written"] == 1 and "SMP" in labels(owner, "both")
    owner.edit("both", tenant="b")
    run(a)


def test_other_fields_under_a_second_name_are_refused_and_can_be_changed(papers_index, cli, run):
    owner = papers_index.put({"0": {"text": text_on("heat pump"), "body": text_on("solar cell")}})
    alias, other = set_alias(owner, owner.other("-all"), {}), ("--field", "text=body")
    run(owner)
    assert f"`keyterms run {owner.name}`" in refusal(cli, alias.name, *other)
    assert run(alias)["written"] == 0
    cli("curate", "rename", alias.name, "solar cell", "photovoltaics")

    assert f"`keyterms undo {alias.name}`" in refusal(cli, owner.name, *other)
    assert cli("undo", alias.name).exit_code == 0
    assert run(owner, *other)["written"] == 1
    assert run(alias)["written"] == 0
    assert "photovoltaics" in labels(owner, "0")


def test_documents_that_enter_a_filter_with_no_write_are_processed(papers_index, run):
    owner = papers_index.create({"properties": {"live": {"type": "date"}}})
    dated = set_alias(owner, owner.other("-live"), {"filter": {"range": {"live": {"lte": "now"}}}})
    soon = time.time() + 4
    owner.put({"soon": {"text": text_on("heat pump"), "live": int(1000 * soon)}})
    run(dated)
    time.sleep(max(0, soon - time.time()))
    eventually(lambda: run(dated) and owner.terms()["soon"], seconds=10)


@pytest.mark.parametrize(
    ("query", "moves"),
    [
        ({"bool": {"must_not": [{"range": {"until": {"lt": "now-1d/d"}}}]}}, True),
        ({"query_string": {"query": "live:[* TO now]"}}, True),
        ({"terms": {"tenant": {"index": "lists", "id": "1", "path": "tenants"}}}, True),
        ({"script": {"script": "true"}}, True),
        ({"has_parent": {"parent_type": "a", "query": {"match_all": {}}}}, True),
        ({"range": {"age": {"gt": 3}}}, True),
        ({"range": {"live": {"lte": "2020-01-01||+1M"}}}, False),
        ({"terms": {"tenant": ["snow", "index", "path"]}}, False),
    ],
)
def test_which_filters_move(query, moves):
    assert changes_without_writes(query, {"runtime": {"age": {"type": "long"}}}) is moves


def fill_with_a_link_and_a_respelling(owner, cli, run):
    run(owner.put(documents("x", text_on("heat-pump"))))
    run(owner.put(documents("a", *[DEFINES] * 3, USES, *[text_on("heat pump")] * 6)))
    cli("curate", "block", owner.name, "solar cell")
    rules = cli("curate", "list", owner.name).stdout
    assert 'link "SMP"' in rules and 'respell "heat-pump"' in rules


@pytest.mark.parametrize("emptied", ["index", "documents"])
def test_a_full_run_on_other_content_drops_the_automatic_rules(papers_index, cli, run, emptied):
    owner = papers_index
    fill_with_a_link_and_a_respelling(owner, cli, run)
    assert run(owner, "--full") and 'respell "' in cli("curate", "list", owner.name).stdout
    owner.request("DELETE") if emptied == "index" else owner.delete(*owner.sources())
    run(owner.put(documents("b", USES, text_on("solar cell"))), "--full")
    rules = cli("curate", "list", owner.name).stdout
    assert "block" in rules and "link" not in rules and "respell" not in rules
    assert "SMP" in labels(owner, "b0") and "solar cell" not in labels(owner, "b1")


def test_a_rebuilt_index_keeps_its_labels_until_a_full_run(papers_index, cli, run):
    owner = papers_index
    fill_with_a_link_and_a_respelling(owner, cli, run)
    cli("curate", "block", owner.name, SECRET)
    owner.request("DELETE")
    run(owner.put(documents("b", USES, text_on("heatpump"))))
    assert "heat pump" in labels(owner, "b1")
    run(owner, "--full")
    assert "SMP" in labels(owner, "b0") and "heatpump" in labels(owner, "b1")


def test_a_run_on_one_index_of_a_pattern_keeps_the_links_that_another_earned(
    papers_index, cli, run
):
    papers_index.other("-a").put(documents("a", *[DEFINES] * 3))
    uses = papers_index.other("-b").put(documents("b", USES))
    run(papers_index.name + "-*"), run(uses, "--full")
    assert SECRET in labels(uses, "b0")


def rewriting(change):
    """A proxy rule that lets `change(exchange, body)` edit each JSON reply to a GET."""

    def rule(exchange):
        reply = exchange.forward()
        if exchange.method != "GET" or reply.status != 200:
            return reply
        change(exchange, body := json.loads(reply.body))
        return replace(reply, body=json.dumps(body).encode())

    return rule


def test_the_alias_of_a_data_stream_keeps_its_filter(tenants, faulty, cli, run):
    """The proxy answers as Elasticsearch does: aliases under the stream, in GET /_alias alone."""
    owner, a, b = tenants

    def as_stream(exchange, body):
        if exchange.endpoint.endswith("/_alias"):
            body["stream"] = body.pop(owner.name) if shows_aliases else {"aliases": {}}
        elif "aliases" in body.get(owner.name, ()):
            body[owner.name] |= {"aliases": {}, "data_stream": "stream"}

    faulty.rule, shows_aliases = rewriting(as_stream), False
    assert "does not show its filter" in cli("run", a.name).stderr
    shows_aliases = True
    assert run(a)["written"] == 5 and not owner.terms()["b0"]
    assert run(b, "--into", owner.name + "-copies")["written"] == 2


def test_into_asks_nothing_of_sequence_numbers_where_there_are_none(papers_index, faulty, cli, run):
    """The proxy stands in for Elasticsearch's index.disable_sequence_numbers."""
    owner, copies = papers_index.put(papers(3)), papers_index.other("-copies")

    def disabled(_, body):
        if "index.uuid" in (settings := body.get(owner.name, {}).get("settings", {})):
            settings["index.disable_sequence_numbers"] = "true"

    def rule(exchange):
        asks = b'"_seq_no"' in exchange.body or b'"seq_no_primary_term":true' in exchange.body
        if asks and exchange.endpoint.startswith(f"/{owner.name}/"):
            return exchange.refuse(400, {"type": "illegal_argument_exception", "reason": "no"})
        return rewriting(disabled)(exchange)

    faulty.rule = rule
    assert run(owner, "--into", copies.name, "--dry-run")["read"] == 3
    assert cli("doctor", owner.name, "--into", copies.name).exit_code == 0
    assert run(owner, "--into", copies.name)["written"] == 3
    owner.delete("0")
    run(owner, "--full")
    assert set(copies.sources()) == {"1", "2"}
    for command in (["stats"], ["facets"], ["undo"]):
        assert cli(*command, owner.name).exit_code == 0


def test_a_cluster_that_gives_no_uuid_is_refused(papers_index, faulty, cli):
    owner = papers_index.put(papers(1))

    def serverless(_, body):
        settings = body.get(owner.name, {}).get("settings", {})
        settings.pop("index.uuid", None), settings.get("index", {}).pop("uuid", None)

    faulty.rule = rewriting(serverless)
    assert "Serverless" in refusal(cli, owner.name)


@pytest.mark.parametrize("into", [False, True])
def test_an_empty_index_with_no_mapping_is_set_up(papers_index, cli, run, into):
    owner = papers_index.create()
    options = ["--into", owner.name + "-copies"] * into
    assert cli("doctor", owner.name, *options).exit_code == 0
    assert run(owner, *options, "--dry-run")["read"] == run(owner, *options)["read"] == 0
    assert run(owner.put(papers(2)))["written"] == 2


def test_an_acronym_typed_for_a_pattern_is_not_resolved_by_copies(papers_index, cli, run):
    run(papers_index.put(documents("a", DEFINES)), "--into", papers_index.name + "-a-copies")
    pattern = papers_index.name + "-a*"
    rival = DEFINES.replace(SECRET, "shared memory processor")
    papers_index.other("-a").put(documents("b", rival))
    run(pattern)
    page = cli("facets", pattern, "--label", "SMP", "--format", "json")
    assert json.loads(page.stdout)["total"] == 1
    blocked = cli("curate", "block", pattern, "SMP", "--dry-run")
    assert 'block "shared memory processor"' in blocked.stdout


def test_curation_finishes_the_other_indices_and_names_a_read_only_one(papers_index, cli, run):
    first, frozen, last = (papers_index.other(f"-{n}").put(papers(1)) for n in "abc")
    run(pattern := papers_index.name + "-*")
    block(frozen)
    result = cli("curate", "block", pattern, "zeolite membrane")
    assert result.exit_code == 1 and frozen.name in result.stderr
    assert "Documents changed: 2" in result.stdout
    assert ["zeolite membrane" in labels(i, "0") for i in (first, frozen, last)] == [0, 1, 0]

    rerun = cli("run", pattern)
    assert rerun.exit_code == 1 and frozen.name in rerun.stderr
    frozen.request("PUT", "_settings", body={"index.blocks.write": False})
    run(pattern)
    assert "zeolite membrane" not in labels(frozen, "0")


def test_a_survey_leaves_out_and_names_the_indices_at_fault(papers_index, run):
    sound, done, behind = (papers_index.other(f"-{n}").put(papers(2)) for n in "abc")
    run(pattern := papers_index.name + "-*")
    block(done)
    block(behind.put(papers(1, first=2)))
    unsafe = papers_index.other("-d").create({"_source": {"excludes": ["n"]}}).put(papers(1))
    block(unreadable := papers_index.other("-e").put(papers(1)), "read")
    nowhere = {"settings": {"index.routing.allocation.require._name": "no such node"}}
    (red := papers_index.other("-f")).request(
        "PUT", params={"wait_for_active_shards": 0}, body=nowhere
    )

    impatient = connect(papers_index.cluster.settings.model_copy(update={"retry_seconds": 1}))
    survey = Survey(impatient, Job(pattern), to_write=True)
    assert [shard.index.name for shard in survey.shards()] == [sound.name, done.name]
    causes = {behind: "read-only", unsafe: "_source", unreadable: "cannot be read", red: "is down"}
    assert len(survey.skipped) == len(causes)
    assert all(cause in survey.skipped[index.name] for index, cause in causes.items())
