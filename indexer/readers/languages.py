"""The language that a document declares."""

import re

_NAMES = {
    "en": "eng english anglais englisch",
    "fr": "fra fre french français francais französisch",
    "de": "deu ger german deutsch allemand",
    "": "und unk unknown undefined none null n/a mul zxx xx",
}
SUPPORTED = frozenset(filter(None, _NAMES))
_CODES = {name: code for code, names in _NAMES.items() for name in names.split()}
_FIRST = re.compile(r"[^-_;,\s]*")


def language_code(declared: str) -> str:
    """Gives "en" for "EN", "en-GB", "eng" and "English". Other languages keep their own name."""
    first = _FIRST.match(declared.strip().lower())
    return _CODES.get(first[0], first[0]) if first else ""
