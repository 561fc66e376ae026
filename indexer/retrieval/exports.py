"""Hits and claim charts as CSV, with the topic's id on each row so that a batch is one file."""

from collections.abc import Sequence

from indexer.retrieval.chart import Chart
from indexer.retrieval.results import Hit
from indexer.spreadsheet import to_csv

_HIT_COLUMNS = "topic rank id title published filed timing classes copies shared passage score"
_CHART_COLUMNS = "topic feature characterising text rank id title timing place passage missing"
NO_PASSAGE = "none"


def hits_csv(hits: Sequence[Hit], topic_id: str = "") -> str:
    rows = (
        (
            *(topic_id, hit.rank, hit.id, hit.title, hit.date, hit.filed, hit.timing.value),
            *map("; ".join, (hit.classes, [copy.id for copy in hit.copies], hit.shared)),
            "".join(span.text for span in hit.passage),
            hit.score,
        )
        for hit in hits
    )
    return to_csv(_HIT_COLUMNS.split(), rows)


def chart_csv(chart: Chart, topic_id: str = "") -> str:
    """A row for each feature and hit."""
    rows = (
        (
            *(topic_id, row.feature.label, "yes" if row.feature.characterising else "no"),
            *(row.feature.text, hit.rank, hit.id, hit.title, hit.timing.value),
            *(
                (found.place, found.text, "; ".join(found.missing))
                if found
                else (NO_PASSAGE, "", "")
            ),
        )
        for row in chart.rows
        for hit, found in zip(chart.hits, row.passages, strict=True)
    )
    return to_csv(_CHART_COLUMNS.split(), rows)
