"""`compare`: whether key-terms help on the user's own index."""

import json
from pathlib import Path

import pytest

from indexer import Document, Index, InputError
from indexer.retrieval.comparison import JudgedQuery, average_precision, judged_queries
from indexer.stored.jobs import list_jobs
from indexer.sync.held_out import _untitled
from tests.sync.owner import SUBJECTS, text_on

EXAMPLES = Path(__file__).parents[2] / "examples" / "documents.jsonl"


def test_average_precision_counts_a_relevant_document_that_is_missed():
    query = JudgedQuery("q", frozenset("abc"))
    assert average_precision(query, "axb") == pytest.approx((1 + 2 / 3) / 3)


def test_judgements_are_read_and_a_wrong_line_is_named(tmp_path):
    (qrels := tmp_path / "qrels").write_text("1 0 a 2\n\n1 0 b 0\n2 0 c 0\n")
    queries = [Document(id="1", text="heat"), Document(id="2", text="cold")]
    assert judged_queries(queries, qrels) == [("heat", {"a"})]
    qrels.write_text("1 0 a 1\n1,b\n")
    with pytest.raises(InputError, match="line 2"):
        judged_queries(queries, qrels)


def test_a_title_is_also_held_out_of_the_text():
    assert _untitled(Document(title="Heat", text="Heat\nIt is hot.")) == Document(
        text="\nIt is hot."
    )


def test_compare_uses_judgements_or_else_titles_and_says_which(cli, cluster, index, tmp_path):
    papers = Index.open(index)
    papers.load(EXAMPLES)
    papers.run()
    first = papers.search("zeolite membranes").hits[0].id
    queries, qrels = tmp_path / "queries.jsonl", tmp_path / "qrels.txt"
    queries.write_text('{"id": "1", "text": "zeolite membranes"}\n{"id": "2", "text": "qqq"}')
    qrels.write_text(f"1 0 {first} 1\n2 0 {first} 1\n")
    found = json.loads(
        cli("compare", index, "--queries", queries, "--qrels", qrels, "--json").stdout
    )
    assert (found["basis"], found["queries"], found["scores"][2]["map"]) == ("judgements", 2, 0.5)
    assert cli("compare", index, "--queries", queries).exit_code == 2

    shown = cli("compare", index).stdout
    assert "40 titles" in shown and "BM25 with keyterms.text" in shown
    assert [job.index for job in list_jobs(cluster)] == [index]
    assert cluster.request("GET", f"/{cluster.settings.state_prefix}-trial-*") == {}


def test_bm25_reaches_a_nested_field(fill, index, jsonl, tmp_path):
    parts = {"type": "nested", "properties": {"body": {"type": "text"}}}
    records = [{"id": str(n), "parts": [{"body": text_on(s)}]} for n, s in enumerate(SUBJECTS)]
    fill(records, "--field", "text=parts.body", body={"mappings": {"properties": {"parts": parts}}})
    queries = jsonl({"_id": f"q{n}", "text": subject} for n, subject in enumerate(SUBJECTS))
    (qrels := tmp_path / "qrels.tsv").write_text("query-id\tcorpus-id\tscore\nq0\t0\t1\nq1\t1\t1\n")
    assert [score.map for score in Index.open(index).compare(queries, qrels).scores] == [1, 1, 1]
