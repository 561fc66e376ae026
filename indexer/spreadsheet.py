"""CSV for people to open in a spreadsheet, where users' text must stay text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA = re.compile(r"^(?=\s*[=+@-])")


def to_csv(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in (headers, *rows):
        writer.writerow(_FORMULA.sub("'", v) if isinstance(v, str) else v for v in row)
    return text.getvalue()
