"""What the owner of an index finds after our writes."""

import json
import random
import time

import pytest

from indexer.stored.source_text import harm_of_update, with_object
from tests.sync.owner import eventually, papers, text_on

TEXT = json.dumps(text_on("heat pump"))
NUMBERS = "1.10 12345678.5 1700000000.123 1E3 -0 0.10000000000000000001 1e-7 18446744073709551617"
STRINGS = [
    '"é"',
    r'"\u00e9"',
    r'"\ud83d\ude00 \ud800"',
    r'"a\/\"}"',
    r'"\\"',
    '"\\"keyterms\\":{}"',
]


def arbitrary_json(chance, depth=0):
    """As text, in any of the spellings that JSON allows."""

    def spaced(text):
        before, after = chance.choices(["", " ", "\t", "\r\n  "], (30, 4, 1, 1), k=2)
        return before + text + after

    kind = chance.choice(["object", "array", "scalar"][2 * (depth > 2) :]) if depth else "object"
    if kind == "scalar":
        return chance.choice([*NUMBERS.split(), *STRINGS, "null", "true"])
    values = [spaced(arbitrary_json(chance, depth + 1)) for _ in range(chance.randrange(4))]
    if kind == "array":
        return f"[{','.join(values)}]"
    names = ["a", "ü", r"\u0062", "_source_", "c.d", "keyterms2", "keyterms" if depth else "e"]
    quoted = [spaced(f'"{name}"') for name in chance.sample(names, len(values))]
    members = [f"{name}:{value}" for name, value in zip(quoted, values, strict=True)]
    if not depth and chance.random() < 0.9:
        members.insert(chance.randint(0, len(members)), f'"text": {TEXT}')
    return "{" + (",".join(members) or spaced("")) + "}"


def outside_our_object(text):
    before, _, rest = text.rpartition('"keyterms":')
    ours, end = json.JSONDecoder().raw_decode(rest)
    assert ours["format"] == 2
    return before.removesuffix(",") + rest[end:]


@pytest.mark.parametrize("seed", [1, 2])
def test_any_source_keeps_its_text_through_a_run_a_rule_and_undo(papers_index, cli, run, seed):
    chance, owner = random.Random(seed), papers_index.create({"dynamic": False})
    texts = {str(n): arbitrary_json(chance) + "\n" * (n % 20 == 0) for n in range(80)}
    for id, text in texts.items():
        owner.put_text(id, text, refresh=False)

    assert run(owner)["written"] == len(texts)
    assert {id: outside_our_object(owner.text(id)) for id in texts} == texts
    assert cli("curate", "rename", owner.name, "heat pump", "Wärmepumpe").exit_code == 0
    assert owner.count({"term": {"keyterms.labels": {"value": "Wärmepumpe"}}}) > 50
    assert {id: outside_our_object(owner.text(id)) for id in texts} == texts
    assert cli("undo", owner.name).exit_code == 0
    assert {id: owner.text(id) for id in texts} == texts
    assert {hit["_version"] for hit in owner.hits()} == {1}


@pytest.mark.parametrize(
    ("source", "without"),
    [
        ('{ "keyterms": 1 , "a": 1.10 }', '{ "a": 1.10 }'),
        ('{"a":1, "keyterms.labels":["x"],"keyterms":{}, "b":2}', '{"a":1, "b":2}'),
        (r'{"\u006beyterms":{}}', "{}"),
    ],
)
def test_our_keys_go_wherever_the_owner_has_put_them(source, without):
    assert with_object(source.encode(), None).decode() == without


@pytest.mark.parametrize("malformed", [True, False])
def test_the_owners_queries_on_numbers_still_match(papers_index, run, malformed):
    date = {"type": "date", "format": "epoch_second", "ignore_malformed": malformed}
    owner = papers_index.create({"properties": {"at": date, "code": {"type": "keyword"}}})
    owner.put_text("0", f'{{"text": {TEXT}, "at": 1700000000.123, "code": [1.10, 12345678.5]}}')
    queries = [{"term": {"code": {"value": code}}} for code in ("1.10", "12345678.5")]
    queries.append({"range": {"at": {"gte": "1700000000"}}})
    assert run(owner)["written"] == 1
    assert list(map(owner.count, queries)) == [1, 1, 1]


@pytest.mark.parametrize("first", [0, 1, 1_700_000_000])
def test_the_owners_next_external_version_is_accepted(papers_index, cli, run, first):
    owner = papers_index
    for version in range(first, first + 3):
        owner.put_text("0", f'{{"text": {TEXT}}}', version=version, version_type="external")
        assert run(owner)["written"] == 1
    assert cli("curate", "block", owner.name, "heat pump").exit_code == 0
    assert owner.hits()[0]["_version"] == first + 2


def test_our_bookkeeping_matches_nothing_that_is_typed(papers_index, cli, run):
    owner = papers_index.put({id: {"text": source["text"]} for id, source in papers(6).items()})
    typed = ["1", "2", "en", "solar -1", "solar -en", "k*", "format", "lang*", "rule"]
    before = [owner.matches(text, default_operator="and") for text in typed]
    run(owner)
    cli("curate", "block", owner.name, "wind turbine")
    assert [owner.matches(text, default_operator="and") for text in typed] == before
    assert owner.count({"term": {"keyterms.flags": {"value": "_language=en"}}}) == 6


def before_our_first_write(faulty, interfere):
    waiting = [interfere]

    def rule(exchange):
        if waiting and b"external_gte" in exchange.body + exchange.target.encode():
            waiting.pop()()
        return exchange.forward()

    faulty.rule = rule
    return waiting


def test_an_index_that_is_deleted_under_our_write_stays_deleted(papers_index, faulty, cli):
    owner = papers_index.put(papers(3))
    waiting = before_our_first_write(faulty, lambda: owner.request("DELETE"))
    assert cli("run", owner.name).exit_code == 1
    assert not waiting and not owner.exists()


@pytest.mark.parametrize("spacing", [" ", "\n"])
def test_a_document_deleted_while_our_write_is_held_up_stays_deleted(
    papers_index, faulty, run, spacing
):
    owner = papers_index.create(gc_deletes="0s")
    owner.put_text("0", f'{{"text":{spacing}{TEXT}}}')

    def delete_and_forget():
        owner.delete("0")
        time.sleep(0.5)  # the engine's clock ticks five times a second
        owner.request("POST", "_refresh")

    before_our_first_write(faulty, delete_and_forget)
    assert run(owner)["superseded"] == 1
    assert owner.state()[1] == []


def test_taking_a_write_back_spares_what_the_owner_has_made_since(papers_index, faulty, run):
    owner = papers_index.create(gc_deletes="0s").put(papers(1))
    (id,) = papers(1)
    steps = []

    def rule(exchange):
        if exchange.writes_to(owner.name) and len(steps) < 2:
            steps.append(exchange.body)
            owner.delete(id)
            time.sleep(0.5)
            if exchange.body.startswith(b'{"delete"'):
                owner.put(papers(1))
        return exchange.forward()

    faulty.rule = rule
    run(owner)
    assert steps[1].startswith(b'{"delete"')
    assert owner.request("GET", "_doc", id)["found"]


def test_a_write_that_was_held_up_and_not_answered_names_its_documents(papers_index, faulty, cli):
    owner = papers_index.create(gc_deletes="1s").put({"held": {"text": text_on("heat pump")}})
    held = []

    def rule(exchange):
        if exchange.writes_to(owner.name) and not held:
            held.append(exchange)
            time.sleep(4.2)
            return None
        return exchange.forward()

    faulty.rule = rule
    assert 'check it: "held"' in cli("run", owner.name).stderr


def test_flat_keys_give_way_to_one_object(papers_index, cli, run):
    owner = papers_index.put(papers(2))
    run(owner)

    def flatten():
        for id, source in owner.sources().items():
            flat = {f"keyterms.{key}": value for key, value in source.pop("keyterms").items()}
            owner.put({id: source | flat | {"text": text_on("heat pump")}})

    flatten()
    assert run(owner)["written"] == 2
    assert [[*source] for source in owner.sources().values()] == [["text", "n", "keyterms"]] * 2
    assert owner.count({"term": {"keyterms.labels": {"value": "neural network"}}}) == 0
    flatten()
    assert "2 documents" in cli("undo", owner.name).stdout
    assert [[*source] for source in owner.sources().values()] == [["text", "n"]] * 2


def test_lists_of_one_that_came_back_as_scalars_are_curated_whole(papers_index, cli, run):
    """So synthetic `_source` gives them."""
    owner = papers_index.put(papers(1))
    run(owner, "--top", 1)
    source = owner.sources()["0"]
    scalars = {
        k: v[0] for k, v in source["keyterms"].items() if isinstance(v, list) and len(v) == 1
    }
    owner.put({"0": source | {"keyterms": source["keyterms"] | scalars}})
    assert cli("curate", "rename", owner.name, "zeolite membrane", "Zeolites").exit_code == 0
    assert owner.sources()["0"]["keyterms"]["labels"] == ["Zeolites"]


@pytest.mark.parametrize("mangled", [{"terms": "none"}, {"labels": [1]}, {"uncurated": "no"}])
def test_an_object_that_the_owner_has_mangled_is_written_anew(papers_index, run, mangled):
    owner = papers_index.put(papers(1))
    run(owner)
    before = owner.sources()
    owner.put({"0": before["0"] | {"keyterms": before["0"]["keyterms"] | mangled}})
    assert run(owner)["written"] == 1
    assert owner.sources() == before


def test_an_object_from_before_a_block_loses_that_label(papers_index, cli, run, watching):
    owner = papers_index.put(papers(2))
    run(owner)
    old = owner.sources()
    cli("curate", "block", owner.name, "zeolite membrane")
    with watching(owner.name):
        eventually(lambda: owner.put(papers(1, first=2)).terms()["1"])
        owner.put({"0": old["0"]})
        eventually(lambda: "zeolite membrane" not in owner.terms()["0"])


def test_a_source_with_comments_fails_alone(papers_index, cli):
    owner = papers_index.put(papers(5))
    owner.put_text("odd", f'{{"text": {TEXT} /* checked */}}')
    result = cli("run", owner.name)
    assert "5 written" in result.stdout and "not plain JSON" in result.stderr


def test_vectors_survive_where_the_engine_leaves_them_out_of_source(papers_index, cli, run):
    owner = papers_index
    mappings = {
        "properties": {"v": {"type": "dense_vector", "dims": 2}, "code": {"type": "keyword"}}
    }
    if not owner.request("PUT", body={"mappings": mappings}, allow=(400,)):
        pytest.skip("this engine has no dense_vector")
    owner.put({"0": {"text": text_on("heat pump"), "v": [0.5, 0.25]}})
    assert run(owner)["written"] == 1
    assert owner.count({"exists": {"field": "v"}}) == 1

    # Such an engine shows this number as 1.1, though it has indexed 1.10.
    owner.put_text("1", f'{{"text": {TEXT}, "code": 1.10}}')
    cli("run", owner.name)
    assert owner.count({"term": {"code": {"value": "1.10"}}}) == 1


def test_under_a_final_pipeline_only_documents_that_an_update_keeps_are_written(papers_index, cli):
    owner = papers_index.create({"dynamic": False})
    owner.put_text("kept", f'{{"text": {TEXT}, "x": [1.1, 1.0E-4, 7]}}')
    owner.put_text("respelled", f'{{"text": {TEXT}, "x": 1.10}}')
    before = owner.add_final_pipeline().text("respelled")
    result = cli("run", owner.name)
    assert "1 written" in result.stdout and "--into" in result.stderr
    assert '"x":[1.1,1.0E-4,7]' in owner.text("kept") and owner.text("respelled") == before


@pytest.mark.parametrize("number", NUMBERS.split()[:-1])
def test_a_number_that_an_update_would_respell_is_noticed(number):
    assert number in harm_of_update(f'{{"a": [{{"b": {number}}}]}}'.encode())
