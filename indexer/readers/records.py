"""Records, be they lines of a file or hits from an index, as Documents and back."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from features.document import MAX_CHARACTERS, Document
from features.language_files import language_code
from indexer.errors import InputError
from indexer.readers.claims import split_claims
from indexer.readers.dates import iso_date
from indexer.readers.fields import DATE_FIELDS, DEFAULT_FIELDS, DOCUMENT_FIELDS, TEXT_FIELDS, Fields
from indexer.readers.keywords import split_keywords, with_own_keywords

_DOT = re.compile(r"\.")
_PATENT_CLASS = re.compile(r"\b[A-HY]\d\d[A-Z](?: *\d{1,4}(?: */ *\d{1,6})?)?\b")
# Derwent writes B01D 53/22 as B01D005322.
_PADDED_CLASS = re.compile(r"\b([A-HY]\d\d[A-Z])(\d{4})(\d{2,6})\b")


def _listed(values: list[str]) -> tuple[str, ...]:
    return split_keywords(values[0]) if len(values) == 1 else tuple(values)


def _classes(values: list[str]) -> tuple[str, ...]:
    """Patent classes may have only spaces between them, and versions or offices after them."""
    values = [_PADDED_CLASS.sub(lambda m: f"{m[1]}{int(m[2])}/{m[3]}", each) for each in values]
    if len(values) == 1 and _PATENT_CLASS.match(values[0]):
        return tuple(dict.fromkeys(_PATENT_CLASS.findall(values[0])))
    return _listed(values)


_COMBINE: dict[str, Callable[[list[str]], Any]] = {
    "id": "-".join,
    "title": "\n".join,
    "abstract": "\n\n".join,
    "text": "\n\n".join,
    "claims": split_claims,
    "keywords": _listed,
    "classes": _classes,
    "language": lambda values: language_code(values[0]),
    **dict.fromkeys(DATE_FIELDS, lambda values: min(map(iso_date, values))),
}


def document_from_record(
    record: Mapping[str, Any], fields: Fields = DEFAULT_FIELDS, id: str = ""
) -> Document:
    """Read a record. A given `id`, such as a hit's, is used in place of the record's own."""
    found: dict[str, Any] = {}
    extra = dict(record)
    for name, paths in fields.paths.items():
        if paths == (name,) and name not in record:
            continue
        if values := _strings(record, paths, required=name in TEXT_FIELDS):
            found[name] = _COMBINE[name](values)
            if name in paths:
                extra.pop(name, None)
    if id:
        found["id"] = id
    document = Document(**found, extra=extra)
    if fields.xml_paths and (held := _strings(record, fields.xml_paths, required=True)):
        from indexer.readers.xml_formats import document_from_xml  # lxml is slow to import

        parsed = document_from_xml(held[0])
        document = replace(parsed, **found, extra={**parsed.extra, **extra})
    return finished(document)


def suited(fields: Fields, record: Mapping[str, Any]) -> Fields:
    """The preferred fields, unless the record has none of the text paths that they map."""
    if (preferred := fields.preferred) is None:
        return fields
    own = set(preferred.text_paths).difference(fields.text_paths)
    return fields if own and not any(values_at(dict(record), path) for path in own) else preferred


def finished(document: Document) -> Document:
    """The last step of every reader: the size limit, and the document's own keyword line."""
    check_length(document.characters)
    return with_own_keywords(document)


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(
            f"The document is over the limit of {MAX_CHARACTERS:,} characters. Split it into parts."
        )


def record_from_document(document: Document) -> dict[str, Any]:
    """The record under the default field names, with whatever else the source held."""
    values = ((name, getattr(document, name)) for name in DOCUMENT_FIELDS)
    own = {name: list(v) if isinstance(v, tuple) else v for name, v in values if v}
    return own | {name: value for name, value in document.extra.items() if name not in own}


def values_at(value: Any, path: str) -> list[Any]:
    """What a dotted path holds, as the engines read it: through lists, and in dotted keys too."""
    if isinstance(value, (list, tuple)):
        return [found for item in value for found in values_at(item, path)]
    if not path:
        return [] if value is None else [value]
    values = []
    for key, rest in _splits(path) if isinstance(value, dict) else ():
        if key in value:
            values += values_at(value[key], rest)
    return values


@lru_cache(maxsize=1024)
def _splits(path: str) -> list[tuple[str, str]]:
    """Each way to read a path as one key and the path below it."""
    return [(path, ""), *((path[: dot.start()], path[dot.end() :]) for dot in _DOT.finditer(path))]


def _strings(record: Mapping[str, Any], paths: tuple[str, ...], required: bool) -> list[str]:
    """An object fails a document only where its text is `required`: an odd date should not."""
    strings = []
    for path in paths:
        plain = record.get(path)
        for value in (plain,) if isinstance(plain, str) else values_at(dict(record), path):
            if not isinstance(value, dict):
                strings.append(_string(value))
            elif not required:
                return []
            elif value:
                raise InputError(
                    f'The field "{path}" holds an object, not text. Map the part that holds '
                    f"the text, as in: --field text={path}.{_string(next(iter(value)))}"
                )
    return [string for string in strings if string and not string.isspace()]


def _string(value: Any) -> str:
    if isinstance(value, str):
        return mend_surrogates(value)
    # Data frames turn whole numbers into floats, and ids and years with them.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def mend_surrogates(text: str) -> str:
    """JSON and PDF can hold half of a surrogate pair, which nothing can print or store."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text
