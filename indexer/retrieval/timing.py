"""Where a document stands to a topic's cut-off date."""

from enum import StrEnum

from features.document import Document
from indexer.retrieval.topics import Topic
from indexer.stored.keyterms import first_day, first_filed


class Timing(StrEnum):
    """From the most to the least use as prior art. UNKNOWN if either has no date."""

    EARLIER = "published before"
    # Such an application counts against novelty, though not against inventive step.
    EARLIER_APPLICATION = "filed before, published after"
    UNKNOWN = ""
    LATER = "later"

    @property
    def mark(self) -> str:
        """What a list of hits says beside one, where a reader would assume an earlier one."""
        return "" if self is Timing.EARLIER else self.value


def timing_of(document: Document, topic: Topic) -> Timing:
    cut_off, published = first_day(topic.before), first_day(document.date)
    filed = first_filed(document) if cut_off else None
    if not (cut_off and published):
        # Nothing is published before it is filed.
        return Timing.LATER if cut_off and filed and filed >= cut_off else Timing.UNKNOWN
    if published < cut_off:
        return Timing.EARLIER
    if topic.admits_earlier_applications and filed and filed < cut_off:
        return Timing.EARLIER_APPLICATION
    return Timing.LATER
