"""`compare`: will key-terms help on this index?"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import IndexArgument, JsonOption, open_index, with_settings
from indexer.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from indexer.settings import Settings

app = typer.Typer()

_BASES = {
    "judgements": "of your queries, scored by your judgements",
    "held-out titles": "titles, each looking for its own document in a sample without titles. "
    "That tests finding one known document; for searches by subject, give --queries and --qrels",
}


@app.command()
@with_settings
def compare(
    settings: "Settings",
    index: IndexArgument,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help='Your queries: {"id", "text"} on each line.')
    ] = None,
    qrels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your judgements, in TREC's format.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """See if key-terms help: BM25, BM25 with key-terms, and `search`, on your own index.

    Without queries and judgements, it looks for documents by their held-out titles.
    """
    found = open_index(index, settings).compare(queries, qrels)
    if as_json:
        print_json(found.to_json())
        return
    say(f"Measured on {found.queries:,} {_BASES[found.basis]}.\n")
    rows = [
        (s.system, s.map, s.recall_at_10, f"{s.gain:+.3f} ± {s.margin:.3f}" if n else "")
        for n, s in enumerate(found.scores)
    ]
    print_table(("ranking", "MAP", "recall at 10", "MAP over BM25 (95%)"), rows)
