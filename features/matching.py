"""Finding a rare pattern in a long text."""

import re
from collections.abc import Iterator


def matches_at(mark: str, pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches that start at a `mark`. `find` skips text fifty times as fast as `re` does."""
    start = text.find(mark)
    while start >= 0:
        if match := pattern.match(text, start):
            yield match
        start = text.find(mark, match.end() if match else start + 1)
