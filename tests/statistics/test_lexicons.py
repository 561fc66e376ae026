import bz2
import gzip
import json
import socket

import numpy as np
import pytest

from features.text.words import term_ids
from indexer.errors import InputError
from indexer.settings import Settings, load_settings
from indexer.statistics.extractors import extractor_for
from indexer.statistics.lexicons import imported_lexicon, wikipedia
from indexer.statistics.lexicons.build import build_lexicon

SKOS = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE rdf:RDF [<!ENTITY skos "http://www.w3.org/2004/02/skos/core#">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="&skos;">
  <skos:Concept rdf:about="1" skos:prefLabel="Heat pumps">
    <skos:altLabel xml:lang="en-GB">Zeolite (mineral)</skos:altLabel>
    <skos:prefLabel xml:lang="fr">Pompes à chaleur</skos:prefLabel>
    <skos:prefLabel xml:lang="it">Pompa di calore</skos:prefLabel>
    <skos:scopeNote>not a term</skos:scopeNote>
  </skos:Concept>
</rdf:RDF>
"""
TURTLE = """# A thesaurus
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<1> skos:prefLabel "Heat pumps"@en, "Pompa di calore"@it ;
    skos:altLabel "zeolite" ; skos:scopeNote "not a term" .
"""
OBO = """format-version: 1.2

[Term]
id: X:1
name: heat pump ! a comment
synonym: "zeolite" EXACT []

[Term]
id: X:2
name: caloric
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""
MESH = """<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "missing.dtd">
<DescriptorRecordSet LanguageCode="eng"><DescriptorRecord>
  <DescriptorName><String>Heat Pumps</String></DescriptorName>
  <SeeRelatedList><DescriptorName><String>not a term</String></DescriptorName></SeeRelatedList>
  <ConceptList><Concept><TermList><Term><String>Zeolites</String></Term></TermList></Concept>
  </ConceptList>
</DescriptorRecord></DescriptorRecordSet>
"""
LIST = "\ufeff# Our terms\r\nHeat-pumps\r\n\r\n  zeolite\r\n"


def dump(*texts, language="en"):
    pages = (f"<page><ns>0</ns><revision><text>{text}</text></revision></page>" for text in texts)
    talk = "<page><ns>1</ns><revision><text>[[heat pump]]</text></revision></page>"
    redirect = "<page><ns>0</ns><redirect/><revision><text>[[heat pump]]</text></revision></page>"
    root = f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" xml:lang="{language}">'
    return f"{root}{talk}{redirect}{''.join(pages)}</mediawiki>"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="terms"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def ids_of(*phrases, language="en"):
    return set(term_ids(phrases, language).tolist())


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
@pytest.mark.parametrize("content", [SKOS, TURTLE, OBO, MESH, LIST], ids=lambda text: text[-12:])
def test_each_format_gives_its_terms_and_nothing_else(saved, content, pack):
    french = ids_of("pompe à chaleur", language="fr") if content is SKOS else set()
    built = build_lexicon(saved(pack(content.encode())), "en")
    assert set(built.lexicon.terms.ids.tolist()) == ids_of("heat pump", "zeolite") | french


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SKOS[:-30], "cut short"),
        (TURTLE[:-12], "cut short"),
        (MESH[:-30], "cut short"),
        (OBO[:-4], "cut short"),
        (OBO[: OBO.index("name: caloric")], "cut short"),
        (dump("[[a pump]]")[:-5], "cut short"),
        (gzip.compress(LIST.encode())[:-6], "cut short"),
        (bz2.compress(MESH.encode())[:-6], "cut short"),
        (dump("[[x]]", language="bg"), 'language is "bg"'),
        ("", "no terms"),
        ("<html><body>Not found</body></html>", "root <html>"),
        ('{"terms": ["heat pump"]}', "It is JSON"),
        ("id,term\n1,heat pump\n2,zeolite\n", "several columns"),
        ("<http://example.org/1>\theat pump\n<http://example.org/2>\tzeolite\n", "several columns"),
    ],
    ids=lambda value: str(value)[:14],
)
def test_a_bad_file_is_refused_and_the_stored_lexicon_stays(cli, saved, content, message):
    assert cli("lexicon", "import", saved(LIST)).exit_code == 0
    result = cli("lexicon", "import", saved(content))
    assert result.exit_code == 1
    assert message in result.stderr
    kept = imported_lexicon(load_settings())
    assert set(kept.terms.ids.tolist()) == ids_of("heat pump", "zeolite")


def test_no_external_entity_or_dtd_is_loaded(saved):
    secret = saved("secret words", "secret.txt")
    entity = f'<!DOCTYPE DescriptorRecordSet [<!ENTITY s SYSTEM "{secret.as_uri()}">]>'
    declared = '<!DOCTYPE DescriptorRecordSet SYSTEM "missing.dtd">'
    with pytest.raises(InputError, match="'s' not defined"):
        build_lexicon(saved(MESH.replace(declared, entity).replace("Zeolites", "&s;")), "en")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/mesh.dtd"
        assert len(build_lexicon(saved(MESH.replace("missing.dtd", url)), "en").lexicon) == 2
        with pytest.raises(BlockingIOError):
            server.accept()


def test_keyphraseness_is_the_share_of_articles_holding_a_phrase_that_link_it(saved):
    content = dump(
        "A [[heat pump]], or [[Heat pump|heat-pump]]. [[Zeolite]]s {{cite|[[water]]}} [[once]]",
        "'''Heat pumps''' hold water and [[zeolite]]. [[Category:Water]]",
        "The heat pump moves [[File:A.png|thumb|hot [[water]]]].",
        "A heat pump&lt;ref&gt;zeolite&lt;/ref&gt; and water.",
        "Heat. Pump. Water.",
    )
    anchors = build_lexicon(saved(bz2.compress(content.encode("utf-16"))), "en").lexicon.anchors
    phrases = ["heat pump", "zeolite", "water", "once"]
    assert anchors.look_up(term_ids(phrases))[0].tolist() == [0.25, 1, 0.25, 0]


def test_past_the_limit_the_anchors_linked_most_are_kept_with_exact_shares(saved, monkeypatch):
    monkeypatch.setattr(wikipedia, "MAX_ANCHORS", 3)
    rare = [f"[[zeolite]] [[rare{number // 2}]]" for number in range(30)]
    anchors = build_lexicon(saved(dump(*rare, *["zeolite"] * 10)), "en").lexicon.anchors
    assert len(anchors) == 3
    assert anchors.look_up(term_ids(["zeolite"]))[0].tolist() == [0.75]


def test_an_imported_lexicon_raises_its_terms_with_no_retraining_until_removed(cli, saved):
    text = saved(
        "Drying grain with a sorbent wheel. A sorbent wheel and a baffle duct dry the grain, and "
        "the baffle duct spreads the air through the bin. We measure moisture and energy use.",
        "paper.txt",
    )

    def scores():
        found = json.loads(cli("extract", text, "--format", "jsonl").stdout)["keyterms"]
        return {term["term"].lower(): term["score"] for term in found}

    before = scores()
    cli("lexicon", "import", saved("baffle ducts\n"), "--name", "ours")
    assert scores()["baffle duct"] > before["baffle duct"]
    assert json.loads(cli("lexicon", "list", "--json").stdout)[0]["name"] == "ours"
    assert cli("lexicon", "remove", "ours").exit_code == 0
    assert scores() == before
    assert cli("lexicon", "remove", "ours").exit_code == 2
    assert cli("lexicon", "remove", "../ours").exit_code == 2


def test_a_shared_lexicon_reaches_a_worker_on_another_machine(cli, cluster, saved, tmp_path):
    elsewhere = Settings(home=tmp_path / "elsewhere")
    plain = extractor_for(elsewhere, cluster).fingerprint
    assert cli("lexicon", "import", saved(LIST), "--shared").exit_code == 0
    here = extractor_for(cluster.settings, cluster).fingerprint
    assert extractor_for(elsewhere, cluster).fingerprint == here != plain
    assert "cluster" in cli("lexicon", "list").stdout
    cli("lexicon", "remove", "terms", "--shared")
    assert extractor_for(elsewhere, cluster).fingerprint == plain


@pytest.mark.parametrize(
    ("name", "term"),
    [
        ("acm-ccs2012.skos.xml", "mathematics of computing"),
        ("agrovoc_sample.rdf", "agricultural policy"),
        ("goslim_generic.obo", "cell cycle"),
        ("uo.obo", "time derived unit"),
        ("mesh-desc-samples.xml", "calcimycin"),
    ],
)
def test_published_terminologies_are_read(shared_data, name, term):
    lexicon = build_lexicon(shared_data / "formats" / "lexicons" / name, "en").lexicon
    assert np.isin(term_ids([term]), lexicon.terms.ids).all()
