"""When two phrases count as the same term. Each identity answers a different question.

- The **key** (`features.keys.term_key`) is a phrase's stems: "neural networks" and "neural network"
  share one. It is stored in documents, and is what searches match.
- The **id** (`features.text.words.term_ids`) is a hash of the stems, for kernels and statistics.
- The **fold** (`features.keys.fold`) ignores case, plural, hyphens and spaces, and does not stem:
  "data set" and "datasets" have two keys and one fold.
- **`Variants`** holds a phrase's fold and its key. Phrases that share either one get the same
  label, and come under the same rule.
- The **solid** form (`ranking.selection`) is a cheaper fold, which only keeps one document from
  listing a term twice. It is never stored.
"""

from typing import NamedTuple, Self

from features.keys import fold, term_key
from features.language import LANGUAGES


class Variants(NamedTuple):
    """Both serve as names in the registry. For most single words they are equal."""

    folded: str
    stemmed: str

    @classmethod
    def of(cls, phrase: str, language: str, key: str = "") -> Self:
        # "Haptics" is no plural, but beside "haptic" in a facet it looks like one.
        folded = fold(phrase, language).replace("ics", "ic")
        stemmed = (key or term_key(phrase, language)).replace("ics", "ic")
        return cls(folded, stemmed.replace(" ", ""))


def names_of(phrase: str) -> list[str]:
    """Every name of a phrase whose language is unknown, as a typed one's is."""
    # "gps" is read as a plural, and "GPS" is not.
    spellings = (phrase, phrase.upper())
    names = (name for s in spellings for code in LANGUAGES for name in Variants.of(s, code))
    return list(dict.fromkeys(filter(None, names)))


def are_variants(one: str, other: str) -> bool:
    return not set(Variants.of(one, "en")).isdisjoint(Variants.of(other, "en"))


def folded(phrase: str) -> str:
    return Variants.of(phrase, "en").folded
