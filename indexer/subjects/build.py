"""From a file in any vocabulary format to a Vocabulary, with its faulty links mended."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import numpy as np
from scipy.sparse.csgraph import connected_components

from features.kernels import Column
from features.language_files import language_code
from indexer.errors import InputError
from indexer.readers.streams import open_stream
from indexer.statistics.lexicons.build import READERS, Report, kind_of, read_file
from indexer.statistics.lexicons.terminologies import Says, Statement
from indexer.subjects.table import is_workbook, read_table
from indexer.subjects.vocabulary import Summary, Vocabulary, links

log = logging.getLogger(__name__)

MAX_STATEMENTS = 20_000_000
# Longer ones would not be indexed in a keyword field.
MAX_URI_CHARACTERS = 1024
_FORMATS = "Give SKOS (RDF/XML or Turtle), OBO, MeSH XML, or a table of URIs and labels."
_LABELS = {Says.PREFERRED: Says.PREFERRED_RESOURCE, Says.ALTERNATIVE: Says.ALTERNATIVE_RESOURCE}

Said = dict[Says, list[Statement]]


def build_vocabulary(
    path: Path, language: str | None = None, report: Report = lambda done, total: None
) -> tuple[Vocabulary, Summary]:
    """Subjects are shown in `language`: by default English, else the file's commonest."""
    try:
        kind = "list" if _is_workbook(path) else kind_of(path)
        kind, read = ("table", read_table) if kind == "list" else (kind, READERS.get(kind))
        if read is None:
            raise InputError(f"It is {kind}. {_FORMATS}")
        return _assemble(_gather(read_file(path, read, report)), path.name, kind, language)
    except InputError as error:
        raise InputError(f"{path}: {error}\nThe vocabulary was not changed.") from None


def _is_workbook(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_stream(path) as (_, head):
        return is_workbook(head)


def _gather(statements: Iterable[Statement]) -> Said:
    said: Said = defaultdict(list)
    shared: dict[str, str] = {}
    for number, (subject, says, value, language) in enumerate(statements):
        if number == MAX_STATEMENTS:
            raise InputError(f"It has over {MAX_STATEMENTS:,} labels and links. Give a part of it.")
        subject, value = (normalize("NFC", " ".join(text.split())) for text in (subject, value))
        if len(subject) > MAX_URI_CHARACTERS:
            raise InputError(
                f'The URI "{subject[:60]}…" is over {MAX_URI_CHARACTERS:,} characters. Shorten it.'
            )
        if subject and (value or says is Says.DEPRECATED):
            said[says].append(Statement(shared.setdefault(subject, subject), says, value, language))
    forms = {form.subject: form for form in said.pop(Says.LITERAL_FORM, ())}
    for says, as_resource in _LABELS.items():
        linked = (link for link in said.pop(as_resource, ()) if link.value in forms)
        said[says] += [forms[link.value]._replace(subject=link.subject) for link in linked]
    return said


def _assemble(said: Said, file: str, kind: str, language: str | None) -> tuple[Vocabulary, Summary]:
    deprecated = {each.subject for each in said[Says.DEPRECATED]}
    left_out = deprecated | {each.subject for each in said[Says.NO_CONCEPT]}
    labelled = dict.fromkeys(each.subject for says in _LABELS for each in said[says])
    uris = [uri for uri in labelled if uri not in left_out]
    if not uris:
        raise InputError(f"Read as {kind}, it has no concept with a label. {_FORMATS}")
    concepts = _identifiers(said, uris, deprecated)
    labels = _labels(said, concepts, deprecated)
    languages = Counter(label.language for label in said[Says.PREFERRED] if label.language)
    shown_in = _shown_language(language, languages)
    broader, missing = _broader(said, concepts, deprecated)
    acyclic = _without_cycles(broader, len(uris))
    related = [(concepts.get(e.subject), concepts.get(e.value)) for e in said[Says.RELATED]]
    codes = list(concepts)[len(uris) :]
    vocabulary = Vocabulary(
        uris=uris,
        names=_names(labels, shown_in),
        labels=[label.text for label in labels],
        label_concepts=np.array([label.concept for label in labels], np.int32),
        label_languages=np.array([label.language[:8] for label in labels], str),
        label_is_preferred=np.array([label.is_preferred for label in labels]),
        codes=codes,
        code_concepts=np.array([concepts[code] for code in codes], np.int32),
        broader_pairs=acyclic,
        related_pairs=_pairs(pair for pair in related if None not in pair),
    )
    sizes = len(uris), len(labels)
    if missing:
        log.warning('Some parents are not in the file, such as "%s".', missing[0][:100])
    mended = len(deprecated), len(missing), len(broader) - len(acyclic)
    return vocabulary, Summary(file, kind, *sizes, sorted(languages), shown_in, *mended)


def _identifiers(said: Said, uris: list[str], deprecated: set[str]) -> dict[str, int]:
    """The concept of each URI and code. A deprecated one leads to what has replaced it."""
    concepts = {uri: number for number, uri in enumerate(uris)}
    leads_to: dict[str, set[str]] = defaultdict(set)
    for code in said[Says.CODE]:
        if code.value != code.subject:
            leads_to[code.value].add(code.subject)
    for link in said[Says.REPLACED_BY]:
        if link.subject in deprecated:
            leads_to[link.subject].add(link.value)
    # One that was split into several leads to none of them.
    followers: dict[str, list[str]] = defaultdict(list)
    for name, targets in leads_to.items():
        if len(targets) == 1 and name not in concepts:
            followers[min(targets)].append(name)
    known = list(uris)
    for target in known:
        for name in followers.get(target, ()):
            concepts[name] = concepts[target]
            known.append(name)
    return concepts


@dataclass(frozen=True, slots=True)
class _Label:
    concept: int
    text: str
    language: str
    is_preferred: bool


def _labels(said: Said, concepts: dict[str, int], deprecated: set[str]) -> list[_Label]:
    """A replaced concept's labels, and a second preferred one in a language, are alternatives."""
    former = [label for label in said[Says.FORMER_LABEL] if label.subject in deprecated]
    found: dict[tuple[int, str, str], _Label] = {}
    named = set()
    for uri, says, text, language in (*said[Says.PREFERRED], *said[Says.ALTERNATIVE], *former):
        if (concept := concepts.get(uri)) is not None:
            is_first = (concept, language) not in named
            is_preferred = says is Says.PREFERRED and uri not in deprecated and is_first
            if is_preferred:
                named.add((concept, language))
            if is_preferred or (concept, text, language) not in found:
                found[concept, text, language] = _Label(concept, text, language, is_preferred)
    return sorted(found.values(), key=lambda label: (label.concept, not label.is_preferred))


def _shown_language(asked: str | None, languages: Counter[str]) -> str:
    if not (code := language_code(asked or "")):
        return "en" if "en" in languages or not languages else languages.most_common(1)[0][0]
    if languages and code not in languages:
        raise InputError(
            f'It has no preferred label in "{code}". '
            f"Give --language one of: {', '.join(sorted(languages))}"
        )
    return code


def _names(labels: list[_Label], language: str) -> list[str]:
    def fitness(label: _Label) -> tuple[bool, ...]:
        return label.is_preferred, *(label.language == code for code in (language, "", "en"))

    best: dict[int, _Label] = {}
    for label in labels:
        best[label.concept] = max(best.get(label.concept, label), label, key=fitness)
    return [label.text for label in best.values()]


def _broader(
    said: Said, concepts: dict[str, int], deprecated: set[str]
) -> tuple[Column, list[str]]:
    """The links, and the parents that the file lacks.

    The children of a concept that has gone with no replacement move up to its parents.
    """
    uri_of = {code.value: code.subject for code in said[Says.CODE]}
    parents: dict[str, list[str]] = defaultdict(list)
    upward = [(link.subject, link.value) for link in said[Says.BROADER]]
    for child, parent in upward + [(link.value, link.subject) for link in said[Says.NARROWER]]:
        parents[child].append(parent if parent in concepts else uri_of.get(parent, parent))
    pairs, missing = [], []
    for child, own in parents.items():
        if child in deprecated or child not in concepts:
            continue
        above = list(dict.fromkeys(own))
        for parent in above:
            if parent in concepts:
                pairs.append((concepts[child], concepts[parent]))
            elif parent in deprecated:
                above += [each for each in parents.get(parent, ()) if each not in above]
            else:
                missing.append(parent)
    return _pairs(pairs), missing


def _without_cycles(pairs: Column, size: int) -> Column:
    """Inside a cycle, only a link to a concept that the file names earlier stays."""
    _, cycle = connected_components(links(pairs, size), connection="strong")
    children, parents = pairs.T
    kept: Column = pairs[(cycle[children] != cycle[parents]) | (parents < children)]
    return kept


def _pairs(pairs: Iterable[tuple[int | None, int | None]]) -> Column:
    return np.unique(np.array(list(pairs), np.int32).reshape(-1, 2), axis=0)
