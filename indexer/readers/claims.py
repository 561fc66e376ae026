"""A patent's claims."""

import re

_NUMBERED_CLAIM = re.compile(r"(?:\n *|(?<=\.) +(?:\| )?)(?=\d{1,3} ?[.)] +[A-Z])")


def split_claims(values: list[str]) -> tuple[str, ...]:
    """Claims that come as one text are parted at their numbers."""
    return tuple(map(str.strip, _NUMBERED_CLAIM.split(values[0])) if len(values) == 1 else values)
