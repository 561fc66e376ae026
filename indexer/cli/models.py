"""`keyterms train`, `evaluate` and `model`."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.inputs import Usable
from indexer.cli.options import (
    FieldOption,
    JsonOption,
    LanguageOption,
    ModelOption,
    StyleOption,
    with_settings,
)
from indexer.cli.output import note, print_json, print_table, say
from indexer.errors import UsageError

if TYPE_CHECKING:
    from features.document import Document
    from indexer.cluster import Cluster
    from indexer.settings import Settings
    from indexer.training.evaluation import Result

KeywordedFiles = Annotated[
    list[Path] | None, typer.Argument(metavar="FILE", help="Documents that have keywords.")
]
SourceOption = Annotated[
    str | None, typer.Option("--index", metavar="NAME", help="Read them from this index instead.")
]
LimitOption = Annotated[
    int, typer.Option(min=1, metavar="N", help="Use the first N documents that have keywords.")
]
# Their text and counts are held in memory.
DEFAULT_LIMIT = 10_000

app = typer.Typer()
model_app = typer.Typer(no_args_is_help=True)
app.add_typer(model_app, name="model", help="Choose the model that every run on the cluster uses.")


class Preset(StrEnum):
    DEFAULT = "default"
    HUMB = "humb"


@app.command()
@with_settings
def train(
    settings: "Settings",
    files: KeywordedFiles = None,
    index: SourceOption = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write the model.")
    ] = Path("keyterms.model"),
    preset: Annotated[
        Preset, typer.Option(help="humb is the 2010 paper's system.")
    ] = Preset.DEFAULT,
    store: Annotated[
        bool, typer.Option("--store", help="Also make it the cluster's model.")
    ] = False,
    limit: LimitOption = DEFAULT_LIMIT,
    style: StyleOption = None,
    field: FieldOption = None,
    language: LanguageOption = None,
    json: JsonOption = False,
) -> None:
    """Train a model on your own keyworded documents, and compare it with the default."""
    from indexer import training
    from indexer.cluster import connect
    from indexer.statistics.extractors import store_model
    from indexer.statistics.lexicons import imported_lexicon

    usable = Usable(settings, files or [], field)
    cluster = connect(settings) if index or store else None
    documents = _keyworded(usable, cluster, index, limit)
    if usable.failed:
        note("Nothing was trained or written. Correct or remove what is listed above.")
    usable.exit_if_any_failed()
    lexicon = imported_lexicon(settings, cluster)
    trained = training.train(documents, preset.value, lexicon, settings.style)
    trained.model.save(output)
    _present(trained.held_out, json, "On a fifth of the documents, held out")
    note(f"Trained on all {trained.documents:,} documents. To use it, add: --model {output}")
    if cluster and store:
        store_model(cluster, trained.model)
        note("Stored in the cluster: the next run processes its documents again.")


@app.command()
@with_settings
def evaluate(
    settings: "Settings",
    files: KeywordedFiles = None,
    index: SourceOption = None,
    at: Annotated[
        list[int] | None,
        typer.Option("--at", "-k", min=1, metavar="K", help="Score the top K (default 5, 10, 15)."),
    ] = None,
    limit: LimitOption = DEFAULT_LIMIT,
    style: StyleOption = None,
    field: FieldOption = None,
    model: ModelOption = None,
    language: LanguageOption = None,
    json: JsonOption = False,
) -> None:
    """Score the key-terms against the documents' own keywords, beside a TF-IDF baseline."""
    from indexer import training
    from indexer.cluster import connect
    from indexer.statistics.extractors import extractor_for
    from indexer.training.scoring import CUTOFFS

    usable = Usable(settings, files or [], field)
    cluster = connect(settings) if index else None
    documents = _keyworded(usable, cluster, index, limit)
    extractor, cutoffs = extractor_for(settings, cluster), at or CUTOFFS
    results = training.evaluate(documents, extractor.model, extractor.lexicon, cutoffs, bool(index))
    _present(results, json, "In percent, with 95% intervals")
    usable.exit_if_any_failed()


@model_app.command("store")
@with_settings
def store_file(
    settings: "Settings", file: Annotated[Path, typer.Argument(help="A model from `train`.")]
) -> None:
    """Store a model in the cluster, for every run and worker."""
    from indexer.cluster import connect
    from indexer.ranking.model import Model
    from indexer.statistics.extractors import store_model

    model = Model.load(file)
    store_model(connect(settings), model)
    say(f"Stored model {model.fingerprint}. The next run processes its documents again.")


@model_app.command()
@with_settings
def reset(settings: "Settings") -> None:
    """Remove the stored model, so that the packaged one is used again."""
    from indexer.cluster import connect
    from indexer.statistics.extractors import store_model

    store_model(connect(settings), None)
    say("The cluster has no stored model now.")


def _keyworded(
    usable: Usable, cluster: "Cluster | None", index: str | None, limit: int
) -> list["Document"]:
    if bool(usable.files) == bool(index):
        raise UsageError("Give either files or --index NAME.")
    source: Iterable[Document] = usable
    if cluster and index:
        from indexer.readers import Fields
        from indexer.stored.hits import read_index

        source = read_index(cluster, index, Fields.parse(usable.field) if usable.field else None)
    keyworded = (each for each in source if each.keywords or each.extra.get("gold"))
    documents = list(islice(keyworded, limit))
    if next(keyworded, None):
        note(f"Using the first {limit:,} documents that have keywords. For more, raise --limit.")
    return documents


def _present(results: list["Result"], json: bool, title: str) -> None:
    from dataclasses import asdict

    if json:
        print_json([asdict(result) for result in results])
        return
    rows = [
        (
            r.gold,
            r.documents,
            r.scores.k,
            r.system,
            r.scores.precision,
            r.scores.recall,
            r.scores.f1,
        )
        for r in results
    ]
    print_table(("gold", "documents", "k", "system", "P", "R", "F1"), rows, title)
