import os
import subprocess
import sys
from pathlib import Path

from indexer.compilation import SIGNATURES
from tests.subjects.farming import THESAURUS

ROOT = Path(__file__).parents[2]
# Every job that uses kernels. It prints each signature that was needed.
JOBS = """
import sys
from dataclasses import replace
from numba.core.dispatcher import Dispatcher
from indexer import Document, Extractor, Index, read_documents
from indexer.compilation import name_of

index, vocabulary = sys.argv[1:]
(paper,) = read_documents("examples/article.txt")
patent = Document(id="p", title="Pump", claims=("1. A heat pump comprising a valve.",))
for style in ("author", "indexer"):
    list(Extractor(style=style).extract_many([paper, patent, "Les membranes de zéolithe."]))
    Extractor(style=style).extract("Heat pumps")
records = list(read_documents("examples/documents.jsonl"))
papers = Index.open(index)
papers.load([paper, patent, *(replace(r, id=f"{r.id} {n}") for r in records for n in range(6))])
papers.set_vocabulary(vocabulary)
papers.run()
papers.enrich({"title": paper.title, "text": paper.text})
papers.search("heat pumps"), papers.similar(paper), papers.similar(patent)

modules = [m for name, m in sys.modules.items() if name.startswith(("features.", "indexer."))]
kernels = {each for m in modules for each in vars(m).values() if isinstance(each, Dispatcher)}
for kernel in kernels:
    for signature in kernel.signatures:
        print(name_of(kernel), signature)
"""


def test_the_listed_signatures_are_those_that_users_need(settings, index, tmp_path):
    (tmp_path / "thesaurus").write_text(THESAURUS)
    command = [sys.executable, "-c", JOBS, index, tmp_path / "thesaurus"]
    needed = sorted(subprocess.check_output(command, cwd=ROOT, text=True).splitlines(True))
    if os.environ.get("KEYTERMS_TEST_WRITE_SIGNATURES"):
        Path(str(SIGNATURES)).write_text("".join(needed))
    assert SIGNATURES.read_text().splitlines(True) == needed, "Run: make kernels"


def test_nothing_is_left_to_compile_after_the_command(tmp_path):
    def keyterms(*arguments):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        command = [sys.executable, "-m", "indexer", *arguments]
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, check=True)

    keyterms("compile")
    compiled = sorted(tmp_path.rglob("*.nbc"))
    extracted = keyterms("extract", "examples/article.txt")
    assert extracted.stdout and not extracted.stderr
    assert sorted(tmp_path.rglob("*.nbc")) == compiled != []
