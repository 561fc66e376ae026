"""The `keyterms` object, as it is stored in a document."""

from typing import Any

from es_templates import load_template
from features.document import Document
from indexer.corpus.labelled import Labelled
from indexer.corpus.queries import Hit
from indexer.corpus.searchable import filter_fields, term_text
from indexer.errors import FormatError, InputError

FIELD = "keyterms"
FORMAT = 1
MAPPING = load_template("keyterms")
PROPERTIES = MAPPING["properties"][FIELD]["properties"]
HAS_KEYTERMS = {"exists": {"field": f"{FIELD}.format"}}
_HALLMARKS = {"fingerprint", "terms", "keys", "labels"}


def payload(
    document: Document, labelled: Labelled, language: str, fingerprint: str
) -> dict[str, Any]:
    """Every key is always there, since an update keeps those that it leaves out."""
    return {
        "format": FORMAT,
        "fingerprint": fingerprint,
        "language": language,
        **filter_fields(document),
        **labelled_fields(labelled),
    }


def labelled_fields(labelled: Labelled) -> dict[str, Any]:
    """All that follows from the terms, and so all that curation rewrites."""
    return {
        **labelled.to_json(),
        "keys": [term.key for term in labelled.terms],
        "text": term_text(labelled.terms),
    }


def blank() -> dict[str, Any]:
    """For a document that can no longer be read, in place of the terms of its former text."""
    return payload(Document(), Labelled((), (), ()), "", "")


def stored_in(hit: Hit) -> dict[str, Any]:
    """The hit's object, or what an owner's re-index has left of it."""
    stored = hit.get("_source", {}).get(FIELD)
    if stored is None:
        return {}
    if not isinstance(stored, dict) or not (is_ours(stored) or stored.keys() <= PROPERTIES.keys()):
        raise InputError(
            f'Its field "{FIELD}" holds a value that is not ours, so it is left alone.'
        )
    if is_ours(stored) and stored["format"] > FORMAT:
        raise FormatError(
            f'The key-terms in "{hit["_index"]}" have format {stored["format"]}, and this release '
            f"writes {FORMAT}. Upgrade keyterms."
        )
    return stored


def is_ours(stored: object) -> bool:
    return isinstance(stored, dict) and isinstance(stored.get("format"), int)


def is_surely_ours(stored: Any) -> bool:
    """For where no mapping of ours vouches for it: an owner's object may have a format too."""
    return is_ours(stored) and _HALLMARKS <= stored.keys() <= PROPERTIES.keys()
