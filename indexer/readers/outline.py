"""How a Document's text shows its headings and cited titles."""

import re
from collections.abc import Iterable

HEADING = "# "
ABSTRACT = re.compile(
    r"(?i:a ?b ?s ?t ?r ?a ?c ?t|summary|r[ée]sum[ée]|zusammenfassung|kurzfassung)"
    r"(?:\s*[:.—–-]\s*|\s*$|\s+(?=[A-Z]))"
)


def with_references(body: str, cited_titles: Iterable[str]) -> str:
    titles = "\n".join(filter(None, cited_titles))
    return f"{body}\n\n{HEADING}References\n\n{titles}".lstrip() if titles else body


def without_abstract_label(abstract: str) -> str:
    label = ABSTRACT.match(abstract)
    return abstract[label.end() :] if label else abstract
