"""What a searcher should be told beside the hits."""

from collections import Counter
from collections.abc import Iterator, Sequence

from features.language import language_of
from indexer.cluster.documents import Query, any_of, every
from indexer.retrieval.collection import Collection, IndexedDocument
from indexer.retrieval.filters import Filters
from indexer.retrieval.results import Hit
from indexer.retrieval.timing import Timing
from indexer.retrieval.topics import Topic
from indexer.stored.keyterms import DATE

LANGUAGE_SAMPLE = 20


def index_notes(collection: Collection, filters: Filters, total: int) -> Iterator[str]:
    index = collection.index
    if not collection.layout.has_keyterms:
        yield (
            f'Index "{index}" has no key-terms yet, so it was ranked by its words alone. '
            f"Add them with: keyterms run {index}"
        )
    if not total and (filters.since or filters.until) and not _has_dates(collection, filters):
        yield (
            "A date filter leaves out documents without a date, and none here has one. If they "
            f"are in another field, name it, as in: keyterms run {index} --field date=year"
        )


def language_notes(
    collection: Collection,
    topic: Topic,
    ranked: Sequence[IndexedDocument],
    clauses: Sequence[Query],
) -> Iterator[str]:
    """Judged by the best matches, or by any documents if there is no match."""
    sample = ranked[:LANGUAGE_SAMPLE] or collection.search(every(*clauses), LANGUAGE_SAMPLE)
    found = Counter(entry.language or language_of(entry.document) for entry in sample)
    if found and 2 * found[topic.language] < max(found.values()):
        ((theirs, _),) = found.most_common(1)
        yield (
            f'What you search with is in "{topic.language}", and these documents are in '
            f'"{theirs}", so only stray words can match. Translate it, and search again.'
        )


def timing_notes(topic: Topic, hits: Sequence[Hit]) -> Iterator[str]:
    if topic.is_patent and not (topic.before or topic.any_date):
        yield "It has no date, so later work is listed too. Give its priority date."
    if any(hit.timing is Timing.EARLIER_APPLICATION for hit in hits):
        yield (
            f'A hit marked "{Timing.EARLIER_APPLICATION}" was not yet public on {topic.before}. '
            "It may count against novelty, depending on where it was filed."
        )


def _has_dates(collection: Collection, filters: Filters) -> bool:
    dated = any_of(*({"exists": {"field": f}} for f in (DATE, collection.layout.date) if f))
    return bool(collection.search(every(dated, collection.scope, filters.query), 1))
