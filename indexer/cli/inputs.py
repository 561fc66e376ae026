"""The documents and the extractor of the commands that work on files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import open_index
from indexer.cli.output import note

if TYPE_CHECKING:
    from features.document import Document
    from indexer.extractor import Extractor
    from indexer.readers import Unreadable
    from indexer.settings import Settings

StatisticsOption = Annotated[
    str | None,
    typer.Option(
        "--index",
        metavar="NAME",
        help="Use this index's fields, statistics and rules, as `run` does.",
    ),
]


@dataclass
class Usable:
    """The documents of some files. One that cannot be read is reported, and stops nothing."""

    settings: "Settings"
    files: list[Path]
    field: list[str] | None
    # Without `field`, records in this index's own shape are read through its saved fields.
    index: str | None = None
    failed: int = 0

    def __iter__(self) -> Iterator["Document"]:
        from indexer.readers import Fields, read_documents

        fields, settings = Fields.parse(self.field or []), self.settings
        if self.index and not self.field:
            fields = Fields(preferred=open_index(self.index, settings).fields())
        for document in read_documents(self.files, fields, settings.grobid_url, self._report):
            yield document.assuming(settings.language)

    def _report(self, unreadable: "Unreadable") -> None:
        self.failed += 1
        note(unreadable)

    def exit_if_any_failed(self) -> None:
        if self.failed:
            raise typer.Exit(1)


def extractor_from(settings: "Settings", index: str | None) -> "Extractor":
    from indexer.statistics.extractors import extractor_for, require_snapshot

    if index is None:
        return extractor_for(settings)
    opened = open_index(index, settings)
    require_snapshot(opened.cluster, index)
    return opened.extractor()
