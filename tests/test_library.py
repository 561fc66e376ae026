import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import indexer
from indexer import ClusterError, Document, Index, InputError, KeytermsError, UsageError

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples" / "documents.jsonl"

# Worker processes start at once, as they would on a large index.
UNGUARDED_SCRIPT = """
import sys
import psutil
from indexer import Index
from indexer.sync import pipeline

pipeline.WORTH_PROCESSES = pipeline.ENOUGH_TO_JUDGE = pipeline.SPARE_CORES = 0
print("started", flush=True)
children = set()
run = Index.open(sys.argv[1]).run(
    workers=2, progress=lambda _: children.update(psutil.Process().children())
)
print(run.status, run.written, len(children) >= 2)
"""


def test_the_examples_run_as_they_stand_on_the_page(index, tmp_path, monkeypatch):
    page = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")
    shutil.copy(EXAMPLES, tmp_path)
    monkeypatch.chdir(tmp_path)
    opened = Index.open
    monkeypatch.setattr(Index, "open", lambda name: opened(f"{index}-{name}"))
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    run = names["run"]
    assert (run.read, run.written, run.unchanged, run.failed) == (40, 40, 0, 0)
    assert names["hit"].rank >= 1 and names["value"].count >= 1
    assert names["blocked"].documents > 0
    assert names["papers"].status().covered == 0
    assert names["extractor"].extract(names["documents"][0])


def test_a_target_stays_until_undo(index):
    papers = Index.open(index)
    papers.load(Document(id=str(n), text="Heat pumps warm old houses.") for n in range(3))
    assert papers.run(into=f"{index}-copy", top=1).written == 3
    assert papers.job().into == f"{index}-copy"
    assert papers.run(top=1).written == 0
    assert len(papers.search("heat pumps").hits) == 3
    assert papers.block("results").documents == 0
    assert [rule.term for rule in papers.rules()] == ["results"]
    assert papers.undo() == 3
    assert papers.job().into == ""


@pytest.mark.parametrize("fields", [{"title": "name"}, {"title": ["name"]}, ["title=name"]])
def test_fields_are_given_as_a_mapping_or_as_the_option_is(index, tmp_path, fields):
    (tmp_path / "a.jsonl").write_text('{"id": "1", "name": "Heat pumps"}')
    papers = Index.open(index)
    papers.load([tmp_path / "a.jsonl"], fields=fields)
    assert papers.search("pumps").hits[0].title == "Heat pumps"


def test_what_cannot_be_loaded_is_reported_and_stops_nothing(index, tmp_path):
    papers, reasons = Index.open(index), []
    items = [Document(title="No id"), tmp_path / "absent.txt", Document(id="1", title="Heat pumps")]
    loaded = papers.load(items, on_failure=reasons.append)
    assert (loaded.loaded, loaded.failed) == (1, 2)
    assert "has no id" in reasons[0] and "absent.txt" in reasons[1]
    with pytest.raises(InputError, match="Nothing was loaded"):
        papers.load([])


def test_a_script_needs_no_main_guard(index, tmp_path, monkeypatch):
    Index.open(index).load(
        Document(id=str(n), title=f"Heat pumps in {n} old houses") for n in range(3000)
    )
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    command = [sys.executable, tmp_path / "script.py", index]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "started\nfinished 3000 True\n", result.stderr


def test_a_mistyped_name_is_an_error(index):
    for call in (Index.run, Index.failures, Index.facets, Index.rules):
        with pytest.raises(KeytermsError, match=index):
            call(Index.open(index))


def test_without_a_cluster_the_error_and_the_doctor_say_so(home):
    papers = Index.open("papers")
    with pytest.raises(ClusterError, match="No cluster is given"):
        papers.run()
    assert [(each.verdict, each.subject) for each in papers.doctor()] == [("problem", "connection")]
    with pytest.raises(UsageError, match='"top"'):
        papers.run(top=0)


def test_every_exported_name_is_there():
    assert [getattr(indexer, name).__name__ for name in indexer.__all__] == indexer.__all__
