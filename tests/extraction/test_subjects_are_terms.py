"""The packaged model on texts whose subject the word lists once cut, and on bare sentences."""

import pytest

from features import kernels
from indexer import Document, Extractor


@pytest.mark.parametrize(
    ("title", "abstract", "subject"),
    [
        (
            "The problem of free will",
            "We defend an account of free will. Free will requires moral responsibility, and "
            "critics of free will overlook how agents will act under determinism.",
            "free will",
        ),
        (
            "As contamination in paddy soils",
            "As contamination threatens rice. We measured As contamination in 40 paddy soils. As "
            "a result, irrigation was linked to As contamination.",
            "as contamination",
        ),
        (
            "The right to be forgotten in European law",
            "The right to be forgotten lets people remove links. Courts weigh the right to be "
            "forgotten against freedom of expression.",
            "right to be forgotten",
        ),
        (
            "Time in Virginia Woolf's late novels",
            "This essay sets Virginia Woolf's late novels beside her diaries. Virginia Woolf's "
            "treatment of time is that of a modernist.",
            "virginia woolf",
        ),
    ],
)
def test_the_subject_is_among_the_first_terms(title, abstract, subject):
    found = Extractor().extract(Document(title=title, abstract=abstract), top=3)
    assert subject in [keyterm.term.lower() for keyterm in found]


@pytest.mark.parametrize(
    ("text", "term", "verbs"),
    [
        ("Zeolite membranes separate carbon dioxide.", "carbon dioxide", "separate"),
        ("Measurements of the Hubble constant disagree.", "Hubble constant", "disagree"),
        ("Zeolite membranes separate carbon dioxide.", "Zeolite membranes", "separate"),
        (
            "Values of the Hubble constant disagree. Why do those of the Hubble constant disagree?",
            "Hubble constant",
            "disagree",
        ),
        ("Rising temperatures threaten coral reefs.", "coral reefs", "threaten"),
        ("Aspirin inhibits tumour growth, and prices fluctuate.", "Aspirin", "inhibits fluctuate"),
    ],
)
def test_a_clause_is_no_term(text, term, verbs):
    found = [keyterm.term for keyterm in Extractor().extract(text)]
    assert term in found
    assert set(verbs.split()).isdisjoint(" ".join(found).split())


@pytest.mark.parametrize("noun", ["mosquitoes", "tarpon", "hydroxyethylcellulose", "heatwave"])
def test_a_rare_noun_that_ends_like_a_verb_is_a_term(noun):
    found = Extractor().extract(f"Notes on {noun}\nWe report on {noun} in Florida.", top=3)
    assert noun in [keyterm.term for keyterm in found]


def test_the_fingerprint_follows_the_word_lists(tmp_path, monkeypatch):
    def fingerprint(words):
        folder = tmp_path / words
        (folder / "language").mkdir(parents=True)
        (folder / "language" / "en.toml").write_text(f'stop = "{words}"')
        monkeypatch.setattr(kernels, "__file__", str(folder / "kernels.py"))
        return Extractor().fingerprint

    assert fingerprint("the") != fingerprint("the of")
