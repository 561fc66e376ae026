import re

from indexer.cluster import path


def test_the_demo_shows_facets_a_search_and_the_way_on(cli, cluster):
    result = cli("demo")
    assert result.exit_code == 0, result.stderr
    assert "invented" in result.stderr
    loaded, ran, facets, found = result.stdout.split("\n$ ")[1:]
    assert "Loaded 40 documents" in loaded
    assert "40 written" in ran
    assert len(re.findall(r"(?m)^\w.* {2,}\d+$", facets)) == 10
    assert re.search(r"(article|patent)-\d\d", found)
    assert f"keyterms serve --url {cluster.settings.url}" in found


def test_the_demo_runs_on_your_own_files_even_if_one_is_broken(cli, cluster, tmp_path):
    (tmp_path / "broken.jsonl").write_text('{"title": ')
    result = cli("demo", "examples/article.txt", tmp_path / "broken.jsonl")
    assert result.exit_code == 1
    assert "broken.jsonl" in result.stderr
    assert "zeolite membrane" in result.stdout.lower()
    index = re.search(r'into "(.+)"', result.stdout)[1]
    assert cluster.request("GET", path(index, "_count"))["count"] == 1
