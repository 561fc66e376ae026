import json

import pytest

from indexer import Filters, Searcher
from indexer.cluster import Action
from indexer.errors import UsageError


def test_search_ranks_filters_and_highlights(fill, found, cli, cluster, index, papers):
    fill(papers)

    assert found("search", "zeolite membrane")[0] == "zeolite"
    assert found("search", "membrane")[-1] == "cell"
    assert found("search", "SVM") == found("search", "svm") == ["defined", "spelt out"]
    assert found("search", "802.11ax") == found("search", "node.js") == ["radio"]

    def narrowed(*options):
        return set(found("search", "membranes", *options))

    assert narrowed("--term", "Gas Separations") == {"zeolite"}
    assert narrowed("--class", "b01d") == narrowed("--class", "B01D 71") == {"zeolite", "polymer"}
    assert narrowed("--class", "B01D71/02") == {"zeolite"}
    assert narrowed("--class", "B01D7") == set()
    assert narrowed("--since", "2016") == {"polymer", "cell"}
    assert narrowed("--since", "2015-04", "--until", "2018") == {"polymer"}
    assert found("search", "--class", "C02F") == ["polymer"]

    searcher = Searcher.open(index, cluster)
    best = searcher.search("separating zeolite membranes", Filters(until="2016")).hits[0]
    marked = [span.text for span in best.title_spans if span.marked]
    assert marked == ["Zeolite", "membranes", "separation"]
    assert "zeolite membranes" in map(str.lower, best.shared)
    (deep,) = searcher.search("quokka").hits
    assert [span.text for span in deep.passage if span.marked] == ["quokka"]
    assert "".join(span.text for span in deep.title_spans) == papers[-1]["title"]
    assert papers[-1]["title"] in cli("search", index, "quokka").stdout


def test_odd_queries_get_a_result_or_a_message(fill, found, cli, index, papers):
    fill(papers)

    for query in ('title:(zeolite) AND "gas', "zeolite~2^3 || /[a-/ \\", "-zeolite {{1+}}"):
        assert found("search", f" {query}")[0] == "zeolite"
    for query in ("the of and", "*", "?!"):
        result = cli("search", index, query)
        assert (result.exit_code, result.stdout) == (0, "No matches.\n")
        assert "only stop words" in result.stderr
    assert found("search", " ".join(["zeolite"] * 2 + [f"w{n}" for n in range(3000)])) == [
        "zeolite"
    ]
    assert found("search", "沸石膜" * 2000) == []

    for arguments, code, message in (
        ([index, " "], 2, "query is empty"),
        ([index, "gas", "--since", "2019-13"], 2, "not a date"),
        ([index, "gas", "--class", ""], 2, "is empty"),
        ([index, "gas", "--page", "2000"], 2, "Only hits 1 to 10,000"),
        ([index, "gas " * 6000], 1, "keyterms similar"),
        ([f"{index}-missing", "gas"], 1, "There is no index"),
    ):
        result = cli("search", *arguments)
        assert (result.exit_code, result.stdout) == (code, "")
        assert message in result.stderr


def test_a_batch_writes_a_trec_run_and_names_the_queries_that_fail(fill, cli, jsonl, index, papers):
    fill(papers, run=False)
    queries = jsonl(
        [
            {"id": "q1", "text": "training vector machines"},
            {"id": "q2", "text": ""},
            {"id": "q3", "text": "of the"},
            {"id": "q 4", "text": "Keywords: zeolite, membranes"},
            {"id": "q1", "text": "lipids"},
        ]
    )

    result = cli("search", index, "--queries", queries, "--format", "trec", "--top", 2)

    rows = [line.split() for line in result.stdout.splitlines()]
    assert [row[:4] for row in rows] == [
        ["q1", "Q0", "spelt%20out", "1"],
        ["q1", "Q0", "defined", "2"],
        ["q%204", "Q0", "zeolite", "1"],
        ["q%204", "Q0", "polymer", "2"],
    ]
    assert float(rows[0][4]) > float(rows[1][4])
    assert result.exit_code == 1
    assert "q1: An earlier one has this id" in result.stderr
    assert "q2" in result.stderr
    assert "q3: The query has only stop words" in result.stderr


def test_pages_join_up_within_the_pool_and_past_it(fill, cluster, index):
    records = [{"id": str(n), "title": f"pump {'valve ' * (n % 7)}no{n % 13}"} for n in range(230)]
    fill(records, body={"settings": {"number_of_shards": 3}}, run=False)
    searcher = Searcher.open(index, cluster)

    whole = searcher.search("pump valve", top=300)
    pages = [searcher.search("pump valve", top=70, offset=n).hits for n in range(0, 280, 70)]

    assert [hit for page in pages for hit in page] == whole.hits
    assert len({hit.id for hit in whole.hits}) == whole.total == 230
    scores = [hit.score for hit in whole.hits]
    assert scores == sorted(scores, reverse=True)


def test_the_printed_query_finds_the_same_documents(fill, found, cli, cluster, index, papers):
    fill(papers)
    arguments = ("zeolite membranes", "--until", "2019")

    body = json.loads(cli("search", index, *arguments, "--format", "query").stdout)

    hits = cluster.search(index, body)["hits"]["hits"]
    assert [hit["_id"] for hit in hits] == found("search", *arguments) == ["zeolite", "polymer"]


def test_feedback_lifts_a_hit_that_is_like_the_best_ones(fill, found):
    cars = ["engine", "gearbox", "chassis", "brakes"]
    records = [
        {"id": f"car{n}", "title": "Jaguar speed", "abstract": f"{' '.join(cars)} trial{n}"}
        for n in range(3)
    ]
    others = {
        "cat": "forest prey whiskers river",
        "system": "kernel desktop release apple",
        "car": "engine gearbox chassis brakes",
        "guitar": "strings pickup fender neck",
    }
    records += [{"id": id, "title": "Jaguar", "abstract": text} for id, text in others.items()]
    fill(records, run=False)

    assert found("search", "jaguar speed")[3] == "car"


def test_an_index_without_key_terms_is_searched_by_its_words(fill, cli, index, papers):
    fill(papers, body={}, run=False)

    result = cli("search", index, "zeolite membranes")
    filtered = cli("search", index, "membranes", "--term", "zeolite membranes")

    assert result.exit_code == 0
    assert "1. Zeolite membranes" in result.stdout
    assert f"keyterms run {index}" in result.stderr
    assert filtered.exit_code == 2
    assert "no key-terms yet" in filtered.stderr


def test_a_loaded_index_that_was_never_run_says_so(fill, cli, index, papers):
    fill(papers, run=False)

    for options in ([], ["--term", "zeolite membranes"], ["--class", "B01D"]):
        assert f"keyterms run {index}" in cli("search", index, "membranes", *options).stderr


OWN_FIELDS = ["title=head", "text=body.content", "date=when", "classes=ipc"]


@pytest.mark.parametrize("into", [False, True])
def test_an_owners_index_with_its_own_fields_analyser_and_dates(fill, found, index, papers, into):
    dates = {"zeolite": "2 March 2015", "polymer": "20181231", "cell": "unknown"}
    records = [
        {"id": p["id"], "head": p["title"], "body": {"content": p["abstract"]}}
        | {"when": dates.get(p["id"]), "ipc": "; ".join(p.get("classes", ()))}
        for p in papers
    ]
    head = {"type": "keyword", "fields": {"words": {"type": "text", "analyzer": "whitespace"}}}
    options = [f"--field={field}" for field in OWN_FIELDS] + [f"--into={index}-copy"] * into
    body = {"mappings": {"date_detection": False, "properties": {"head": head}}}
    fill(records, *options, body=body)

    for name in (index, f"{index}-copy")[: 1 + into]:
        assert found("search", "zeolites", index=name) == ["zeolite"]
        assert found("search", "alumina", index=name) == ["zeolite"]
        assert found("search", "membranes", "--since", "2016", index=name) == ["polymer"]
        assert found("search", "membranes", "--class", "C02F1/44", index=name) == ["polymer"]
        assert found("similar", "--id", "polymer", index=name)[0] == "zeolite"


@pytest.mark.needs_module("analysis-common")
def test_an_analyser_that_makes_many_clauses_of_a_word_still_works(fill, found, papers):
    grams = {"type": "ngram", "min_gram": 2, "max_gram": 3, "token_chars": ["letter", "digit"]}
    analysis = {"tokenizer": {"grams": grams}, "analyzer": {"default": {"tokenizer": "grams"}}}
    fill(papers, body={"settings": {"analysis": analysis}}, run=False)
    noise = " ".join(f"{n:09}" for n in range(10**8, 10**8 + 79 * 1234567, 1234567))

    assert found("search", f"zeolite zeolite {noise}")[0] == "zeolite"


def test_an_acronym_that_is_spelt_like_a_stop_word_is_kept(fill, cluster, index):
    abstract = "IT governance is hard, and it is costly. We survey IT governance in banks."
    fill([{"id": "1", "title": "IT governance in banks", "abstract": abstract}])
    searcher = Searcher.open(index, cluster)

    (hit,) = searcher.search("IT governance").hits

    assert [span.text for span in hit.passage if span.marked] == ["IT", "governance"] * 2
    assert hit.shared == ["IT governance"]
    assert "IT" in [word.word for word in searcher.topic_for("1").words]


@pytest.mark.needs_module("analysis-common")
def test_french_is_stemmed_as_french(fill, cluster, index):
    abstract = "Nous étudions l'analyse syntaxique des journaux avec une grammaire de dépendances."
    fill([{"id": "fr", "title": "Analyse syntaxique", "abstract": abstract, "language": "fr"}])

    (hit,) = Searcher.open(index, cluster).search("analyses journal").hits

    assert [span.text for span in hit.passage if span.marked] == ["l'analyse", "journaux"]


def test_unusable_indices_are_refused_and_unusable_documents_are_not(fill, cluster, index):
    fill([{"id": "1", "body": "A pump."}], body={}, run=False)
    with pytest.raises(UsageError, match="--field text=body"):
        Searcher.open(index, cluster)

    def searched(record):
        cluster.bulk([Action("index", index, "2", record)], params={"refresh": True})
        return Searcher.open(index, cluster).search("pump").hits

    assert [hit.id for hit in searched({"title": "Pump", "abstract": {"en": "A pump."}})] == ["2"]
    (hit,) = searched({"title": "Pump", "keyterms": {"format": 99}})
    assert hit.title == "Pump"
