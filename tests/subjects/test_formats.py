import gzip

import pytest

from indexer.errors import InputError
from indexer.subjects.tree import as_tree
from indexer.subjects.vocabulary import Vocabulary
from tests.readers.test_exports import workbook

PREFIXES = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix : <http://example.org/> .
"""
TURTLE = f"""{PREFIXES}
:scheme a skos:ConceptScheme ; skos:prefLabel "Our thesaurus" .
:1 skos:prefLabel "Cereals"@en ; skos:narrower :2 .
:2 xl:prefLabel [ xl:literalForm "Rice"@en ] ; xl:altLabel :paddy .
:paddy xl:literalForm "Paddy"@en .
"""
RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xml:lang="en"
    xmlns:skos="http://www.w3.org/2004/02/skos/core#" xml:base="http://example.org/">
  <skos:ConceptScheme rdf:about="s"><skos:prefLabel>Ours</skos:prefLabel></skos:ConceptScheme>
  <skos:Concept rdf:about="1" skos:prefLabel="Cereals"><skos:narrower>
    <skos:Concept rdf:about="2"><skos:prefLabel>Rice</skos:prefLabel></skos:Concept>
  </skos:narrower></skos:Concept>
  <rdf:Description rdf:about="http://example.org/2">
    <skos:altLabel>Paddy</skos:altLabel>
  </rdf:Description>
</rdf:RDF>"""
OBO = """format-version: 1.2

[Term]
id: X:1
name: Cereals

[Term]
id: X:2
name: Rice
synonym: "Paddy" EXACT []
synonym: "grain" BROAD []
is_a: X:1 ! Cereals

[Term]
id: X:3
name: obsolete wild rice
is_obsolete: true
"""
MESH = """<DescriptorRecordSet LanguageCode="eng">
<DescriptorRecord><DescriptorUI>D1</DescriptorUI>
  <DescriptorName><String>Cereals</String></DescriptorName>
  <TreeNumberList><TreeNumber>B01</TreeNumber></TreeNumberList></DescriptorRecord>
<DescriptorRecord><DescriptorUI>D2</DescriptorUI>
  <DescriptorName><String>Rice</String></DescriptorName>
  <TreeNumberList><TreeNumber>B01.5</TreeNumber></TreeNumberList>
  <ConceptList><Concept><TermList><Term><String>Rice</String></Term>
  <Term><String>Paddy</String></Term></TermList></Concept></ConceptList>
</DescriptorRecord></DescriptorRecordSet>"""

SHEET = {"A1": "ID", "B1": "Term", "C1": "UF", "D1": "BT", "A2": "1", "B2": "Cereals"}
SHEET |= {"A3": "2", "B3": "Rice", "C3": "Paddy", "D3": "1"}


def described(vocabulary):
    """Each concept's name, with its parents' names."""
    names = vocabulary.names
    return {name: [names[p] for p in vocabulary.parents(n)] for n, name in enumerate(names)}


@pytest.mark.parametrize(
    ("content", "uri"),
    [
        (TURTLE, "http://example.org/2"),
        (gzip.compress(RDF.encode()), "http://example.org/2"),
        (OBO, "http://purl.obolibrary.org/obo/X_2"),
        (OBO.rstrip(), "http://purl.obolibrary.org/obo/X_2"),
        (workbook({"A1": "Our terms"}, SHEET), "2"),
        (MESH, "http://id.nlm.nih.gov/mesh/D2"),
        ("uri,label,alt_labels,broader\nx:1,Cereals,,\nx:2,Rice,Paddy|Rice,x:1\n", "x:2"),
        ("Our terms\n\nBT;Term;UF;ID\n;Cereals;;1\nCereals;Rice;Paddy;2\n;;;\n", "2"),
        (
            "uri\tlabel_en\tparent\nx:1\tCereals\nx:2\tRice\tx:1\nx:2\tPaddy\n".encode("utf-16"),
            "x:2",
        ),
    ],
    ids=["turtle", "rdf", "obo", "bare obo", "xlsx", "mesh", "csv", "sheet", "a row a label"],
)
def test_each_format_gives_concepts_labels_and_parents(built, content, uri):
    vocabulary = Vocabulary.from_arrays(built(content)[0].to_arrays())
    assert described(vocabulary) == {"Cereals": [], "Rice": ["Cereals"]}
    assert vocabulary.uris[1] == uri
    assert vocabulary.labels == ["Cereals", "Rice", "Paddy"]


@pytest.mark.parametrize("row", ["<{}>\t{}", "{}\t{}\t63.1", '{},"{}"', "{1};{0}"])
def test_a_table_needs_no_header(built, row):
    rows = [row.format("http://x.org/1", "Rice, wild"), row.format("http://x.org/2", "Maize")]
    vocabulary, _ = built("\n".join(rows))
    assert vocabulary.uris == ["http://x.org/1", "http://x.org/2"]
    assert vocabulary.names == ["Rice, wild", "Maize"]


def test_accents_are_found_however_they_were_typed(built):
    vocabulary, _ = built("uri,label\nx:1,Cafe\u0301\nx:2,Crohn's disease\n")
    assert vocabulary.names[0] == "Caf\u00e9"
    assert vocabulary.find(["cafe\u0301", "Crohn\u2019s disease"]).tolist() == [0, 1]


def test_what_is_passed_over_is_named(built, caplog):
    built("uri,label,Synonyme,broader\nx:1,Rice,Paddy,x:gone\n")
    assert '"Synonyme"' in caplog.text and '"x:gone"' in caplog.text


def test_subjects_are_shown_in_the_language_asked_for_where_they_have_it(built):
    table = "uri,label_fi,label_de\nx:1,riisi,Reis\nx:2,maissi,\n"
    assert built(table)[0].names == ["riisi", "maissi"]
    assert built(table, "de")[0].names == ["Reis", "maissi"]
    with pytest.raises(InputError, match="one of: de, fi"):
        built(table, "fr")


def test_cycles_and_missing_parents_are_left_out_and_counted(built):
    rows = "x:a,A,x:c\nx:b,B,x:a\nx:c,C,x:b\nx:d,D,x:d|x:gone|x:c\n"
    vocabulary, summary = built(f"uri,label,broader\n{rows}")
    assert described(vocabulary) == {"A": [], "B": ["A"], "C": ["B"], "D": ["C"]}
    assert (summary.cyclic_links, summary.missing_parents) == (2, 1)


def test_a_deprecated_concept_leads_to_its_replacement_or_passes_its_children_up(built):
    vocabulary, summary = built(f"""{PREFIXES}
        :oldest owl:deprecated true ; rdfs:label "Indian corn" ; dct:isReplacedBy :old .
        :old owl:deprecated true ; skos:prefLabel "Corn" ; dct:isReplacedBy :maize .
        :grains owl:deprecated true ; skos:prefLabel "Grains" ; skos:broader :crops .
        :loop owl:deprecated true ; skos:prefLabel "Loop" ; dct:isReplacedBy :loop .
        :maize skos:prefLabel "Maize" ; skos:broader :grains ; owl:deprecated false .
        :crops skos:prefLabel "Crops" .
        :popcorn skos:prefLabel "Popcorn" ; skos:broader :old .""")
    assert described(vocabulary) == {"Maize": ["Crops"], "Crops": [], "Popcorn": ["Maize"]}
    names = ["http://example.org/oldest", "indian corn", "Corn", "Grains"]
    assert vocabulary.find(names).tolist() == [0, 0, 0, -1]
    assert summary.deprecated == 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RDF[:-20], "cut short"),
        (PREFIXES, "no concept with a label"),
        ("", "It is empty"),
        (OBO[: OBO.index("name: Rice") + 8], "cut short"),
        ("rice\nmaize\n", 'needs the columns "uri" and "label"'),
        ("uri,label\nx:1,Rice\n,Maize\n", "Line 3 has no URI"),
        ("uri,label\nx:1,Rice\nx:2\n", "Line 3 has no label"),
        ("uri,label\nx:1,Rice, wild\n", "Line 2 has more than 2 cells"),
        ('{"concepts": []}', "It is JSON"),
    ],
)
def test_a_bad_file_is_refused_with_its_fault(built, content, message):
    with pytest.raises(InputError, match=message):
        built(content)


def test_the_tree_has_a_subject_under_each_parent_and_never_without_them(built):
    vocabulary, _ = built("uri,label,broader\nx:r,Rice,x:f|x:c\nx:f,Food,\nx:c,Crops,\n")
    counts = {0: 2, 1: 2, 2: 3}
    tree = as_tree(vocabulary, counts, top=3)
    shown = [(each.label, [below.label for below in each.narrower]) for each in tree]
    assert shown == [("Crops", ["Rice"]), ("Food", ["Rice"])]
    assert [each.label for each in as_tree(vocabulary, counts, top=2)] == ["Crops", "Food"]
