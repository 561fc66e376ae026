import pytest

from features.document import MAX_CHARACTERS
from indexer.errors import InputError, UsageError
from indexer.readers import Fields, document_from_record, record_from_document


def test_a_record_comes_back_with_every_field_it_had():
    record = {
        "id": "EP1",
        "title": "Pump",
        "abstract": "",
        "claims": ["A pump.", "The pump of claim 1."],
        "classes": ["F04B1/00"],
        "date": "2020-01-30",
        "language": {"code": "en"},
        "family": ["US2"],
        "owner": {"name": None},
    }
    assert record_from_document(document_from_record(record)) == record


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (None, ""),
        (42, "42"),
        (["one", None, ["two"]], "one\n\ntwo"),
        ("half \ud800 a pair", "half \ufffd a pair"),
    ],
)
def test_odd_values_become_text(value, text):
    assert document_from_record({"text": value}).text == text


def test_an_object_in_place_of_text_is_refused_with_the_mapping_to_use():
    with pytest.raises(InputError, match=r"--field text=text\.en"):
        document_from_record({"text": {"en": "A pump."}})


@pytest.mark.parametrize(
    "record",
    [
        {"body": {"part": {"text": ["one", "two"]}}},
        {"body": [{"part": {"text": "one"}}, {"part": {"text": "two"}}]},
        {"body": {"part.text": "one"}, "body.part": {"text": "two"}},
    ],
)
def test_a_dotted_path_is_followed_as_the_engines_follow_it(record):
    assert document_from_record(record, Fields.parse(["text=body.part.text"])).text == "one\n\ntwo"


def test_a_field_can_have_several_paths_or_none():
    fields = Fields.parse(["text=abstract,summary", "text=body", "keywords="])
    record = {"abstract": "a", "summary": "b", "body": "c", "keywords": ["d"]}
    document = document_from_record(record, Fields.from_json(fields.to_json()), id="hit")
    assert (document.id, document.abstract, document.text) == ("hit", "", "a\n\nb\n\nc")
    assert document.keywords == ()


@pytest.mark.parametrize("option", ["body", "txet=body"])
def test_a_wrong_mapping_is_a_wrong_call(option):
    with pytest.raises(UsageError, match=option.partition("=")[0]):
        Fields.parse([option])


def test_a_field_can_hold_jats():
    xml = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><article><front><article-meta><title-group>'
        "<article-title>Café</article-title></title-group></article-meta></front>"
        "<body><sec><title>Methods</title><p>Brewing.</p></sec></body></article>"
    )
    document = document_from_record({"text": xml, "date": 2020}, Fields.parse(["jats=text"]))
    assert (document.title, document.date) == ("Café", "2020")
    assert document.text == "# Methods\n\nBrewing."


def test_a_document_over_the_limit_is_refused():
    assert document_from_record({"text": "a" * MAX_CHARACTERS}).characters == MAX_CHARACTERS
    with pytest.raises(InputError, match="10,000,000"):
        document_from_record({"title": "a", "text": "a" * MAX_CHARACTERS})


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (2019, "2019"),
        (20190307, "2019-03-07"),
        ("2019/3/7", "2019-03-07"),
        ("03/2019", "2019-03"),
        ("25/03/2019", "2019-03-25"),
        ("3/25/2019 10:30", "2019-03-25"),
        ("07.03.2019", "2019-03-07"),
        ("March 7th, 2019", "2019-03-07"),
        ("7 juillet 2019", "2019-07-07"),
        ("2019-03-07 10:30:00", "2019-03-07T10:30:00"),
        (1551954600000, "2019-03-07T10:30:00.000+00:00"),
        ("43531", "2019-03-07"),
        ("07/03/2019", "07/03/2019"),
        ("31/02/2019", "31/02/2019"),
        ("spring", "spring"),
    ],
)
def test_a_date_becomes_iso_unless_that_takes_a_guess(written, read):
    assert document_from_record({"date": written}).date == read


@pytest.mark.parametrize(
    ("declared", "code"), [("EN-gb", "en"), ("fre", "fr"), ("German", "de"), ("und", "")]
)
def test_a_declared_language_becomes_its_code(declared, code):
    assert document_from_record({"language": declared}).language == code


def test_lists_written_as_one_text_are_split():
    document = document_from_record(
        {
            "keywords": "Diabetes, type 2; insulin",
            "classes": "F04B1/00, F04B2/00",
            "claims": "1. A pump.\n2. The pump of claim 1. 3. A valve.",
        }
    )
    assert document.keywords == ("Diabetes, type 2", "insulin")
    assert document.classes == ("F04B1/00", "F04B2/00")
    assert document.independent_claims == ("1. A pump.", "3. A valve.")
