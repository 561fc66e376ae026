import pytest

from features.document import Document
from features.language import language_of


@pytest.mark.parametrize(
    ("title", "language"),
    [
        ("Graphene", "en"),
        ("β-lactamase inhibitors", "en"),
        ("Escherichia coli, Bacillus subtilis, Salmonella enterica", "en"),
        ("\x00\x07 \ud800 12 + 7", "en"),
        ("", "en"),
        ("Les effets du climat sur les forêts", "fr"),
        ("Die Wirkung des Klimas auf den Wald", "de"),
        ("Los efectos del cambio climático en los bosques de montaña", "es"),
        ("Os efeitos das alterações climáticas nas florestas de montanha", "pt"),
        ("Gli effetti del cambiamento climatico sulle foreste di montagna", "it"),
        ("気候変動が山の森林に与える影響について", "ja"),
    ],
)
def test_the_language_of_a_title(title, language):
    assert language_of(Document(title=title)) == language
