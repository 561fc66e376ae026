"""`keyterms extract` and `keyterms explain`: the key-terms of files."""

from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.inputs import StatisticsOption, Usable, extractor_from
from indexer.cli.options import (
    FieldOption,
    FilesArgument,
    JsonOption,
    LanguageOption,
    ModelOption,
    TopOption,
    with_settings,
)
from indexer.cli.output import note, print_json, print_table, say

if TYPE_CHECKING:
    from features.document import Document
    from indexer.ranking.explanation import Explanation
    from indexer.settings import Settings

SHOWN_OCCURRENCES = 3
SHOWN_REASONS = 4

app = typer.Typer()


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"


@app.command()
@with_settings
def extract(
    settings: "Settings",
    files: FilesArgument,
    top: TopOption = None,
    min_score: Annotated[
        float, typer.Option(min=0, max=1, metavar="S", help="Leave out terms that score less.")
    ] = 0.0,
    format: Annotated[
        Format, typer.Option(help="A table, or a JSON line a document.")
    ] = Format.TABLE,
    index: StatisticsOption = None,
    field: FieldOption = None,
    model: ModelOption = None,
    language: LanguageOption = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes (default: one a core).")
    ] = None,
) -> None:
    """Print the key-terms of files, folders or "-". This needs no cluster."""
    from indexer.spread import analyse_on_all_cores

    documents = Usable(settings, files, field)
    extractor = extractor_from(settings, index)
    for document, extraction in analyse_on_all_cores(
        extractor, documents, settings.top, min_score, settings.workers
    ):
        if not extraction.supported:
            note(
                f'{document.id}: "{extraction.language}" is not a supported language (en, fr, de).'
            )
        if format is Format.JSONL:
            print_json(extraction.to_json(document))
        else:
            rows = [(keyterm.score, keyterm.term) for keyterm in extraction.terms]
            print_table(("score", "term"), rows, _heading(document))
            say()
    documents.exit_if_any_failed()


@app.command()
@with_settings
def explain(
    settings: "Settings",
    files: FilesArgument,
    top: TopOption = None,
    index: StatisticsOption = None,
    json: JsonOption = False,
    field: FieldOption = None,
    model: ModelOption = None,
    language: LanguageOption = None,
) -> None:
    """Show where each key-term occurs, and which features raised or lowered it."""
    documents = Usable(settings, files, field)
    extractor = extractor_from(settings, index)
    for document in documents:
        explanations = extractor.explain(document, settings.top)
        if json:
            print_json({"id": document.id, "keyterms": [each.to_json() for each in explanations]})
            continue
        say(_heading(document))
        for explanation in explanations:
            say("\n".join(_lines(explanation)))
        if not explanations:
            say("No key-terms: it has no candidates, or is not in English, French or German.")
    documents.exit_if_any_failed()


def _heading(document: "Document") -> str:
    from features.structure import title_of

    return ": ".join(filter(None, (document.id, title_of(document))))


def _lines(explanation: "Explanation") -> Iterator[str]:
    keyterm, occurrences = explanation.keyterm, explanation.occurrences
    pair = f"  ({keyterm.acronym} = {keyterm.long_form})" if keyterm.acronym else ""
    yield f"\n{keyterm.score:.3f}  {keyterm.term}{pair}"
    zones = [occurrence.zone for occurrence in occurrences]
    yield "  occurs: " + ", ".join(f"{zone} {zones.count(zone)}" for zone in dict.fromkeys(zones))
    for occurrence in occurrences[:SHOWN_OCCURRENCES]:
        yield f"    {occurrence.before}[{occurrence.text}]{occurrence.after}"
    for verb, sign in (("raised", 1), ("lowered", -1)):
        reasons = [reason for reason in explanation.reasons if sign * reason.effect > 0]
        if reasons:
            yield f"  {verb} by:"
        for reason in reasons[:SHOWN_REASONS]:
            yield f"    {reason.effect:+.2f}  {reason.description}: {reason.value:.4g}"
