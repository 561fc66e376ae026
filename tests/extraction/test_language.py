import pytest

from features.document import Document
from features.keys import term_key
from features.language import language_of
from indexer import Extractor, read_documents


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


@pytest.mark.parametrize(
    ("language", "text", "keywords", "subject"),
    [
        (
            "es",
            "Las bombas de calor en viviendas rurales\nSe analizaron las bombas de calor de cien "
            "viviendas. Una bomba de calor reduce el consumo.\nPalabras clave: clima; energía",
            ("clima", "energía"),
            "bombas de calor",
        ),
        (
            "pt",
            "A saúde mental dos professores\nEste estudo avaliou a saúde mental nas escolas. A "
            "saúde mental não é uma prioridade.\nPalavras-chave: ensino; docência",
            ("ensino", "docência"),
            "saúde mental",
        ),
    ],
)
def test_spanish_and_portuguese_are_read_and_get_terms(tmp_path, language, text, keywords, subject):
    (tmp_path / "paper.txt").write_text(text)
    (document,) = read_documents(tmp_path / "paper.txt")
    (found,) = Extractor().analyse([document], top=3)
    assert (document.keywords, found.language) == (keywords, language)
    assert subject in [keyterm.term for keyterm in found.terms]


@pytest.mark.parametrize(
    ("language", "singulars", "plurals"),
    [
        (
            "es",
            "red aplicación luz clase país",
            "redes aplicaciones luces clases países",
        ),
        (
            "pt",
            "avaliação hospital imagem professor",
            "avaliações hospitais imagens professores",
        ),
    ],
)
def test_a_plural_has_the_key_of_its_singular(language, singulars, plurals):
    for singular, plural in zip(singulars.split(), plurals.split(), strict=True):
        assert term_key(singular, language) == term_key(plural, language)


ENGLISH = (
    "We study income inequality in the cities of Quebec. Income inequality has grown with the "
    "price of housing, and it is highest in towns that depend on mining. The results suggest "
    "that rent control can reduce income inequality for young families."
)
FRENCH = (
    "Nous avons étudié les inégalités de revenu dans les villes du Québec. Les inégalités de "
    "revenu ont augmenté avec le prix du logement, et elles sont plus fortes dans les villes "
    "minières. Le contrôle des loyers peut réduire ces écarts pour les jeunes familles."
)


@pytest.mark.parametrize(
    ("stated", "text", "language"),
    [
        *((stated, ENGLISH, "en") for stated in ("German", "zh", "1", "it", "en,fr")),
        *((stated, "Soil erosion", "en") for stated in ("Chinese", "1", "en,fr")),
        ("de", "The erosion of soil", "en"),
        ("en", FRENCH, "fr"),
        ("de", "Bodenerosion", "de"),
        ("it", "Erosione del suolo", "it"),
        ("ja", "気候変動が山の森林に与える影響について", "ja"),
        ("", "L'été, l'eau s'évapore. L'érosion d'un sol s'accélère.", "fr"),
        (
            "",
            "Wij onderzoeken of de bodem in het noorden is veranderd, en wat dat was.",
            "nl",
        ),
    ],
)
def test_a_stated_language_holds_unless_the_text_contradicts_it(stated, text, language):
    assert language_of(Document(abstract=text, language=stated)) == language


@pytest.mark.parametrize(
    ("fields", "main"),
    [
        ({"abstract": f"{ENGLISH} {FRENCH}"}, "en"),
        ({"abstract": f"{ENGLISH}\n\n{FRENCH}", "language": "fr"}, "fr"),
        ({"abstract": FRENCH, "text": ENGLISH}, "fr"),
    ],
)
def test_each_part_gets_terms_in_its_own_language(fields, main):
    document, extractor = Document(**fields), Extractor()
    (found,) = extractor.analyse([document], top=100)
    terms = {keyterm.term.lower() for keyterm in found.terms}
    assert found.language == main
    assert {"income inequality", "inégalités de revenu"} <= terms
    edges = {term.split()[edge] for term in terms for edge in (0, -1)}
    assert edges.isdisjoint({"nous", "avons", "dans", "in", "the"})
    assert [each.keyterm for each in extractor.explain(document)] == extractor.extract(document)
