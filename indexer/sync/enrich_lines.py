"""JSON Lines with our object added to each, and not another byte changed."""

import json
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from typing import IO, cast

from indexer.cluster.link import is_outage
from indexer.errors import ClusterError, InputError
from indexer.stored.source_text import with_object
from indexer.sync.enrich import Enricher

_BLOCK_BYTES = 1 << 20


def enriched_lines(
    stream: IO[bytes], enricher: Callable[[], Enricher], report: Callable[[str], None]
) -> Iterator[bytes]:
    """Whole lines, as many at a time as have arrived. One that is reported stays as it is."""
    first, usable = 1, None
    try:
        usable = enricher()
    except ClusterError as error:
        if not is_outage(error):
            raise
        report(f"every line passes unchanged, for the next run to enrich. {error}")
    for lines in _batches(cast(BufferedIOBase, stream)):
        for position, problem in _enrich(usable, lines) if usable else ():
            report(f"line {first + position}: {problem} It passes unchanged.")
        first += len(lines)
        yield b"\n".join([*lines, b""])


def _batches(stream: BufferedIOBase) -> Iterator[list[bytes]]:
    while block := stream.read1(_BLOCK_BYTES):
        whole = block if block.endswith(b"\n") else block + stream.readline()
        yield whole.removesuffix(b"\n").split(b"\n")


def _enrich(enricher: Enricher, lines: list[bytes]) -> list[tuple[int, InputError]]:
    """Changes the lines in place, and gives the position and problem of each that it cannot."""
    sources, problems = {}, {}
    for position, line in enumerate(lines):
        try:
            if line.strip():
                sources[position] = json.loads(line.decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            problems[position] = InputError(f"This is not valid JSON in UTF-8 ({error}).")
    for position, made in zip(sources, enricher.objects([*sources.values()]), strict=True):
        if isinstance(made, InputError):
            problems[position] = made
        else:
            mark = BOM_UTF8 if lines[position].startswith(BOM_UTF8) else b""
            lines[position] = mark + with_object(lines[position].removeprefix(mark), made)
    return sorted(problems.items())
