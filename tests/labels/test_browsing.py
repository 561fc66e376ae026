import csv
import io

import pytest

from indexer.labels import counts


def test_a_query_and_labels_narrow_the_counts(shelf):
    shelf.add(
        "heat pumps; zeolite", "heat pumps; valves", "heat pump; valve; noise", "zeolite; heat"
    )
    assert list(shelf.facets("--top", 2).items()) == [("heat pumps", 3), ("valves", 2)]
    assert shelf.facets("zeolite heat") == {"zeolite": 2, "heat": 1, "heat pumps": 1}
    assert shelf.facets("--label", "Heat-Pump") == {"valves": 2, "noise": 1, "zeolite": 1}
    assert shelf.facets("--label", "heat pumps", "--label", "valve") == {"noise": 1}
    assert shelf.facets("--label", "unheard of") == {}


def test_counts_are_exact_when_no_shard_ranks_the_leader_high(shelf, monkeypatch):
    monkeypatch.setattr(counts, "_FIRST_DEPTH", 2)
    shelf.create(shards=3)
    for routing in "abcdef":
        local = "; ".join(f"{routing}{number}x" for number in range(20))
        shelf.add(*[local] * 4, "everywhere", routing=routing)
    naive = {"size": 0, "aggs": {"top": {"terms": {"field": counts.LABELS, "size": 1}}}}
    (wrong,) = shelf.cluster.search(shelf.index, naive)["aggregations"]["top"]["buckets"]
    assert wrong["key"] != "everywhere"
    assert shelf.facets("--top", 1) == {"everywhere": 6}


def test_distinctive_and_related_terms_leave_out_what_is_common_everywhere(shelf):
    shelf.add(*["zeolite; method; catalysis"] * 2, "zeolite; method; once", *["laser; method"] * 5)
    assert list(shelf.facets("zeolite")) == ["method", "zeolite", "catalysis", "once"]
    assert shelf.facets("zeolite", "--distinctive") == {"zeolite": 3, "catalysis": 2}
    assert shelf.facets("--related", "Zeolites") == {"catalysis": 2}


def test_type_ahead_matches_the_start_of_any_word_or_acronym(shelf):
    shelf.add("neural networks; C++", "neural networks; planet", "social network; réseau; .NET")
    shelf.add("support vector machine (SVM)", "support vector machines")
    assert shelf.facets("--prefix", "NETW") == {"neural networks": 2, "social network": 1}
    assert shelf.facets("--prefix", "neural-n") == {"neural networks": 2}
    assert shelf.facets("--prefix", "sv") == {"support vector machine": 2}
    assert shelf.facets("--prefix", "rese") == {"réseau": 1}
    assert shelf.facets("--prefix", "c+") == {"C++": 1}
    assert shelf.facets("planet", "--prefix", "netw") == {"neural networks": 1}


def test_what_is_typed_is_never_syntax(shelf):
    shelf.add("heat pump; zeolite")
    for typed in (
        ".*",
        "*",
        '"(',
        "title:*",
        "{{7*7}}",
        "\\",
        "<1-9>@#&~",
        "a" * 3000,
        "\ud800",
        "İß",
    ):
        for option in ((), ("--prefix",), ("--label",)):
            assert shelf.facets(*option, typed) == {}


def test_a_label_stays_text_in_a_spreadsheet_and_a_table(shelf, cli):
    shelf.add("heat pump", "heat pump", "zeolite")
    shelf.curate("rename", "heat pump", '=1+1, "x"')
    shelf.curate("rename", "zeolite", "[bold]<script>")
    table = cli("facets", shelf.index, "--format", "csv").stdout
    assert list(csv.reader(io.StringIO(table)))[:2] == [["label", "count"], ['\'=1+1, "x"', "2"]]
    assert "[bold]<script>" in cli("facets", shelf.index).stdout


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        ((), 1, "has no key-terms yet"),
        (("--distinctive",), 2, "Give a query or a label"),
        (("word " * 100,), 2, "up to 64 words"),
    ],
)
def test_what_cannot_be_counted_is_explained(cluster, index, cli, arguments, exit_code, message):
    cluster.create_index(index, {})
    result = cli("facets", index, *arguments)
    assert (result.exit_code, result.stdout) == (exit_code, "")
    assert message in result.stderr
