"""The `keyterms` object, as it is stored in a document.

Its bookkeeping is not indexed, or the owner's searches over all fields would match it. What we
need to search by is repeated in `flags`, in a form that nobody types.

The owner's analysers, date formats and class notation are not ours to choose, so `text`, `date`,
`filed` and `classes` have the same form on every index.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date
from typing import Any, Protocol

from es_templates import load_template
from features.document import Document
from features.keys import term_key
from indexer.cluster.documents import Hit, Query, any_of, equal
from indexer.errors import InputError, UsageError
from indexer.readers.dates import iso_date
from indexer.stored.labelled import Alias, LabelledTerms

FIELD = "keyterms"
FORMAT = 2
MAPPING = load_template("keyterms")
PROPERTIES = MAPPING["properties"][FIELD]["properties"]

TERMS = f"{FIELD}.terms"
KEYS = f"{FIELD}.keys"
LABELS = f"{FIELD}.labels"
HIDDEN = f"{FIELD}.hidden"
ALIASES = f"{FIELD}.aliases"
KEY_TERM_TEXT = f"{FIELD}.text"
DATE = f"{FIELD}.date"
FILED = f"{FIELD}.filed"
CLASSES = f"{FIELD}.classes"
SUBJECTS = f"{FIELD}.subjects"
SUBJECT_URIS = f"{FIELD}.subject_uris"
# Only where the index has a vocabulary.
SUBJECT_KEYS = ("subjects", "subject_labels", "subject_tree", "subject_uris")
LANGUAGE = f"{FIELD}.language"
FLAGS = f"{FIELD}.flags"
LANGUAGE_FLAG = "_language="
RULE_FLAG = "_rule="
# Format 1 has no flags, and indexed its rules and its format.
FORMAT_1_RULES = f"{FIELD}.rules"
FORMAT_FIELD = f"{FIELD}.format"
HAS_KEYTERMS = any_of({"exists": {"field": FLAGS}}, {"exists": {"field": FORMAT_FIELD}})

_KEYS = {*PROPERTIES, "format", "fingerprint", "language", "rules"}
_HALLMARKS = {"format", "fingerprint", "terms", "keys", "labels"}
_LISTS = (
    "terms",
    "keys",
    "labels",
    "hidden",
    "aliases",
    "rules",
    "classes",
    "flags",
    *SUBJECT_KEYS,
)

# The engine weighs a word by its count, so a term is repeated once for each step of its score.
SCORE_STEP = 0.2

_PATENT_CLASS = re.compile(r"([A-HY]\d\d[A-Z])(?:0*(\d+)(?:/(\d+))?)?")
_ISO_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:T.*)?")


class Scored(Protocol):
    @property
    def term(self) -> str: ...
    @property
    def score(self) -> float: ...


def has_label(label: str) -> Query:
    """A label that is hidden from the facet still finds its documents."""
    return any_of(equal(LABELS, label), equal(HIDDEN, label))


def term_text(terms: Sequence[Scored]) -> str:
    """The key-term language model, as text that the engine can index with its usual scoring."""
    return "".join([f"{t.term}; " * math.ceil(t.score / SCORE_STEP) for t in terms])[:-2]


def filter_fields(document: Document) -> dict[str, Any]:
    """All are always given, since an update keeps a key that it omits."""
    dates = {"date": first_day(document.date), "filed": first_filed(document)}
    return dates | {"classes": class_levels(document.classes)}


def first_filed(document: Document) -> str | None:
    """The day from which an application counts against later ones."""
    days = map(earliest_day, filter(None, (document.priority_date, document.filing_date)))
    return min(filter(None, days), default=None)


def earliest_day(written: str) -> str | None:
    """A patent may claim several priorities, and the earliest counts. None if one is unclear."""
    days = [first_day(iso_date(date.strip())) or "" for date in re.split("[|;]", written)]
    return min(days) or None


def checked_day(period: str) -> str:
    if day := first_day(period):
        return day
    raise UsageError(f'"{period}" is not a date. Write it like 2019, 2019-03 or 2019-03-07.')


def first_day(period: str) -> str | None:
    """The first day of "2019", "2019-03" or "2019-03-07", or None if it is no such date."""
    match = _ISO_DATE.fullmatch(period.strip())
    if not match:
        return None
    try:
        return date(*(int(number or 1) for number in match.groups())).isoformat()
    except ValueError:
        return None


def class_levels(classes: Iterable[str]) -> list[str]:
    """Each class with those above it: "D06F 17/02" gives D06F, D06F17 and D06F17/02."""
    return list(dict.fromkeys(level for name in classes for level in _levels(name)))


def _levels(name: str) -> list[str]:
    compact = "".join(name.split()).upper()
    match = _PATENT_CLASS.match(compact)
    if not match:
        return [compact] if compact else []
    subclass, group, subgroup = match.groups()
    levels = [subclass, f"{subclass}{group}", f"{subclass}{group}/{subgroup}"]
    return levels[: 1 + bool(group) + bool(subgroup)]


def payload(
    document: Document, labelled: LabelledTerms, language: str, fingerprint: str
) -> dict[str, Any]:
    """Every key is always there, since a partial update keeps those that it leaves out."""
    about = {"format": FORMAT, "fingerprint": fingerprint, "language": language}
    return with_labels(about | filter_fields(document), labelled)


def with_labels(stored: Mapping[str, Any], labelled: LabelledTerms) -> dict[str, Any]:
    """The object, in the current format, with all that follows from these terms and labels."""
    flags = [f"_format={FORMAT}", f"{LANGUAGE_FLAG}{stored.get('language', '')}"]
    return {
        **stored,
        "format": FORMAT,
        **labelled.to_json(),
        "keys": [term.key for term in labelled.terms],
        "text": term_text(labelled.terms),
        "flags": flags + [f"{RULE_FLAG}{number}" for number in labelled.rules],
    }


def blank() -> dict[str, Any]:
    """For a document that can no longer be read, in place of the terms of its former text."""
    return payload(Document(), LabelledTerms((), (), ()), "", "")


def for_format_1_mapping(keyterms: Mapping[str, Any]) -> dict[str, Any]:
    """A mapping cannot stop indexing a number, but it can be told to pass over a quoted one."""
    return {**keyterms, "format": str(FORMAT), "rules": list(map(str, keyterms["rules"]))}


def for_partial_update(keyterms: Mapping[str, Any], hit: Hit) -> dict[str, Any]:
    """It would keep the subjects of a vocabulary that has been removed."""
    return {**{key: [] for key in SUBJECT_KEYS if key in stored_in(hit)}, **keyterms}


def is_our_key(name: str) -> bool:
    """Whether a top-level key of a `_source` is part of our object: "keyterms.labels" is."""
    return name.partition(".")[0] == FIELD


def stored_in(hit: Hit) -> dict[str, Any]:
    """The hit's object, or what an owner's re-index has left of it. Raises InputError.

    One that is not whole comes without its fingerprint, and so is written anew.
    """
    source = hit.get("_source", {})
    if (stored := _as_one_object(source)) == {}:
        return {}
    if not isinstance(stored, dict) or not (_format(stored) or stored.keys() <= _KEYS):
        raise InputError(
            f'Its field "{FIELD}" holds a value that is not ours, so it is left alone.'
        )
    if _format(stored) > FORMAT:
        raise InputError(
            f"Its key-terms have format {stored['format']}, and this release writes {FORMAT}, so "
            "they are left alone. Upgrade keyterms."
        )
    stored = _tidied(stored)
    if stored and (source.get(FIELD) is None or sum(map(is_our_key, source)) > 1):
        stored.pop("fingerprint", None)
    return stored


def fingerprint_in(stored: Mapping[str, Any]) -> str | None:
    """None for an object that has lost its terms."""
    return stored.get("fingerprint") if "terms" in stored else None


def are_our_keys(keys: Set[str]) -> bool:
    """Whether a mapping with these fields was made by documents that held our object."""
    return {"format", "fingerprint", "language"} <= keys <= _KEYS


def has_foreign_field(hit: Hit) -> bool:
    """For an index without our mapping, where a `keyterms` with no format is the owner's."""
    stored = _as_one_object(hit.get("_source", {}))
    return stored != {} and not (isinstance(stored, dict) and _format(stored))


def is_surely_ours(hit: Hit) -> bool:
    """For where no mapping of ours vouches for it: an owner's object may have a format too."""
    stored = _as_one_object(hit.get("_source", {}))
    return isinstance(stored, dict) and _HALLMARKS <= stored.keys() <= _KEYS


def _as_one_object(source: Mapping[str, Any]) -> Any:
    whole = source.get(FIELD)
    flat = {name.split(".")[1]: v for name, v in source.items() if name.startswith(f"{FIELD}.")}
    return flat | (whole or {}) if isinstance(whole, dict | None) else whole


def _format(stored: Mapping[str, Any]) -> int:
    found = str(stored.get("format"))
    return int(found) if found.isdecimal() else 0


def _tidied(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Synthetic `_source` gives a list of one as its element, and owners' tools do worse."""
    tidy = dict(stored)
    for name in tidy.keys() & _LISTS:
        if not isinstance(tidy[name], list):
            tidy[name] = [] if tidy[name] is None else [tidy[name]]
    if _format(tidy):
        tidy["format"] = _format(tidy)
    if "rules" in tidy:
        tidy["rules"] = [int(number) for number in tidy["rules"] if str(number).isdecimal()]
    if isinstance(tidy.get("uncurated"), dict):
        tidy["uncurated"] = _tidied(tidy["uncurated"])
    if not _is_readable(tidy):
        return {"format": FORMAT}
    return _with_current_keys(tidy) if _format(tidy) == 1 else tidy


def _with_current_keys(stored: dict[str, Any], language: str = "") -> dict[str, Any]:
    """Format 1 has keys of version 1."""
    language = stored.get("language", language)
    long_forms = {a.acronym: a.label for a in map(Alias.parse, stored.get("aliases", ()))}
    terms = [
        term | {"key": term_key(long_forms.get(term["term"], term["term"]), language)}
        for term in stored.get("terms", ())
    ]
    if stored.get("uncurated"):
        stored = stored | {"uncurated": _with_current_keys(stored["uncurated"], language)}
    return stored | {"terms": terms}


def _is_readable(stored: Mapping[str, Any]) -> bool:
    names = [name for key in ("labels", "hidden", "aliases") for name in stored.get(key, ())]
    names.append(stored.get("language", ""))
    return (
        isinstance(stored.get("uncurated"), dict | None)
        and all(isinstance(name, str) for name in names)
        and all(
            isinstance(term, dict)
            and isinstance(term.get("term"), str)
            and isinstance(term.get("key"), str)
            and isinstance(term.get("score"), (float, int))
            for term in stored.get("terms", ())
        )
    )
