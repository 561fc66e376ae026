"""`keyterms extract` and `keyterms explain`: the key-terms of files."""

from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from features.language_files import SUPPORTED
from indexer.cli.inputs import StatisticsOption, Usable, extractor_from
from indexer.cli.options import (
    FieldOption,
    FilesArgument,
    JsonOption,
    LanguageOption,
    ModelOption,
    StyleOption,
    TopOption,
    with_settings,
)
from indexer.cli.output import heading, json_line, note, print_json, printable, say

if TYPE_CHECKING:
    from features.document import Document
    from indexer.extractor import Extractor, KeyTerm
    from indexer.ranking.explanation import Explanation
    from indexer.settings import Settings

SHOWN_OCCURRENCES = 3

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
    style: StyleOption = None,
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
    from features.candidates.batches import in_chunks
    from indexer.parallel import on_all_cores

    documents = Usable(settings, files, field, index)
    work = partial(_rendered, extractor_from(settings, index), settings.top, min_score, format)
    for text, notes in on_all_cores(work, in_chunks(documents), settings.workers):
        for remark in notes:
            note(remark)
        print(text)
    documents.exit_if_any_failed()


def _rendered(
    extractor: "Extractor", top: int, min_score: float, format: Format, documents: list["Document"]
) -> tuple[str, list[str]]:
    """What to print for these documents, and what to note."""
    from features.language import LANGUAGES

    supported = ", ".join(LANGUAGES)
    pairs = list(zip(documents, extractor.analyse(documents, top, min_score), strict=True))
    notes = [
        f'{document.id}: "{extraction.language}" is not a supported language ({supported}).'
        for document, extraction in pairs
        if not extraction.supported
    ]
    if format is Format.JSONL:
        return "\n".join(json_line(each.to_json(document)) for document, each in pairs), notes
    return "\n".join(_table(document, each.terms) for document, each in pairs), notes


def _table(document: "Document", terms: list["KeyTerm"]) -> str:
    """By hand, since Rich takes ten times as long to draw a table as we take to fill it."""
    rows = "".join([f"{each.score:.3f}   {each.term}\n" for each in terms])
    return printable(f"{_heading(document)}\nscore   term\n{rows}")


@app.command()
@with_settings
def explain(
    settings: "Settings",
    files: FilesArgument,
    top: TopOption = None,
    style: StyleOption = None,
    index: StatisticsOption = None,
    json: JsonOption = False,
    field: FieldOption = None,
    model: ModelOption = None,
    language: LanguageOption = None,
) -> None:
    """Show where each key-term occurs, and why it was chosen. --json has every feature."""
    documents = Usable(settings, files, field, index)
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
            say(f"No key-terms: it has no candidates, or is not in {SUPPORTED}.")
    documents.exit_if_any_failed()


def _heading(document: "Document") -> str:
    from features.text.structure import title_of

    return heading(document.id, title_of(document))


def _lines(explanation: "Explanation") -> Iterator[str]:
    keyterm, occurrences = explanation.keyterm, explanation.occurrences
    pair = f"  ({keyterm.acronym} = {keyterm.long_form})" if keyterm.acronym else ""
    yield f"\n{keyterm.score:.3f}  {keyterm.term}{pair}"
    zones = [occurrence.zone for occurrence in occurrences]
    yield "  occurs: " + ", ".join(f"{zone} {zones.count(zone)}" for zone in dict.fromkeys(zones))
    for occurrence in occurrences[:SHOWN_OCCURRENCES]:
        yield f"    {occurrence.before}[{occurrence.text}]{occurrence.after}"
    for sentence in explanation.summary:
        yield f"  {'+' if sentence.is_for else '-'} {sentence.text}"
