"""JSON Lines with our object added to each, and not another byte changed."""

import json
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from typing import IO, cast

from indexer.cluster.link import is_outage
from indexer.errors import ClusterError, InputError, KeytermsError
from indexer.stored.source_text import with_object
from indexer.sync.enrich import Enricher

_BLOCK_BYTES = 1 << 20
_BULK_ACTIONS = {"index", "create", "update", "delete"}
_BULK_PARAMETERS = {
    *("_index", "_id", "routing", "pipeline", "version", "version_type", "if_seq_no"),
    *("if_primary_term", "require_alias", "retry_on_conflict", "dynamic_templates", "_source"),
}


def enriched_lines(
    stream: IO[bytes], enricher: Callable[[], Enricher], report: Callable[[str], None]
) -> Iterator[bytes]:
    """Whole lines, as many at a time as have arrived. One that is reported stays as it is."""
    usable, reader = None, _Reader(report)
    try:
        usable = enricher()
    except ClusterError as error:
        if not is_outage(error):
            raise
        report(f"every line passes unchanged, for the next run to enrich. {error}")
    for lines in _batches(cast(BufferedIOBase, stream)):
        if usable:
            try:
                reader.enrich(usable, lines)
            except KeytermsError as error:  # as after an `undo`; what has been read must go on
                report(f"line {reader.number} and all after it pass unchanged. {error}")
                usable = None
        yield b"\n".join([*lines, b""])


def _batches(stream: BufferedIOBase) -> Iterator[list[bytes]]:
    while block := stream.read1(_BLOCK_BYTES):
        whole = block if block.endswith(b"\n") else block + stream.readline()
        yield whole.removesuffix(b"\n").split(b"\n")


class _Reader:
    """It tells documents from the actions and partial updates of a `_bulk` body."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self.number = 1  # of the next line
        self._report = report
        self._last_action = ""

    def enrich(self, enricher: Enricher, lines: list[bytes]) -> None:
        """Changes the lines in place."""
        sources, problems = {}, {}
        for position, line in enumerate(lines):
            try:
                if line.strip() and self._is_document(read := json.loads(line.decode("utf-8-sig"))):
                    sources[position] = read
            except (ValueError, RecursionError) as error:
                problems[position] = InputError(f"This is not valid JSON in UTF-8 ({error}).")
                self._last_action = ""
        for position, made in zip(sources, enricher.objects([*sources.values()]), strict=True):
            if isinstance(made, InputError):
                problems[position] = made
            else:
                mark = BOM_UTF8 if lines[position].startswith(BOM_UTF8) else b""
                lines[position] = mark + with_object(lines[position].removeprefix(mark), made)
        for position, problem in sorted(problems.items()):
            self._report(f"line {self.number + position}: {problem} It passes unchanged.")
        self.number += len(lines)

    def _is_document(self, line: object) -> bool:
        before = self._last_action
        self._last_action = _action_in(line) if before in ("", "delete") else ""
        return not self._last_action and before != "update"


def _action_in(line: object) -> str:
    if not (isinstance(line, dict) and len(line) == 1):
        return ""
    ((name, parameters),) = line.items()
    is_plain = isinstance(parameters, dict) and parameters.keys() <= _BULK_PARAMETERS
    return name if name in _BULK_ACTIONS and is_plain else ""
