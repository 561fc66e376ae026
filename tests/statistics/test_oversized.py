"""Files that would fill memory are refused, with the limit."""

import bz2
import gzip
import lzma

import pytest

from indexer.errors import InputError
from indexer.readers import read_files
from indexer.statistics.hal import import_from_files
from indexer.statistics.hal.replies import HalScope
from indexer.statistics.lexicons import terminologies, xml_records
from indexer.statistics.lexicons.build import build_lexicon

EXPANDS = "unpacks to over 200 times its size"


def four_gigabytes(folder, start, filler, pack=gzip.compress, name="big"):
    """Packed members that are joined unpack as one file."""
    file = folder / name
    file.write_bytes(pack(start) + pack(filler * (4_000_000 // len(filler))) * 1000)
    return file


@pytest.mark.parametrize(
    ("start", "filler", "pack"),
    [
        (b"solar cell\n", b"wind\n", gzip.compress),
        (b"solar cell\n", b"a", bz2.compress),
        (b"format-version: 1.2\n", b"\n", gzip.compress),
        (b"@prefix a: <urn:a> .\n", b"\n", gzip.compress),
        (b"<mediawiki>", b"<page>" + b" " * 9000 + b"</page>", gzip.compress),
    ],
    ids=["list", "bzip2", "OBO", "Turtle", "Wikipedia"],
)
def test_a_lexicon_that_expands_beyond_reason_is_refused(tmp_path, start, filler, pack):
    with pytest.raises(InputError, match=EXPANDS):
        build_lexicon(four_gigabytes(tmp_path, start, filler, pack), "en")


def test_so_is_a_reply_of_hal(tmp_path):
    with pytest.raises(InputError, match=EXPANDS):
        import_from_files(None, HalScope(), [four_gigabytes(tmp_path, b"[", b" ")])


@pytest.mark.parametrize(
    ("name", "start"), [("a.jsonl", b'{"text": "'), ("a.xml", b"<article>"), ("a.csv", b"title\n")]
)
def test_so_is_a_file_of_documents(tmp_path, name, start):
    (refused,) = read_files([four_gigabytes(tmp_path, start, b"a", name=f"{name}.gz")])
    assert EXPANDS in refused.reason


def test_another_packing_is_named(tmp_path):
    (file := tmp_path / "terms.xz").write_bytes(lzma.compress(b"solar cell\n"))
    with pytest.raises(InputError, match="Unpack it first"):
        build_lexicon(file, "en")


def test_only_what_is_held_whole_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(xml_records, "MAX_RECORD_BYTES", 10**6)
    monkeypatch.setattr(terminologies, "MAX_BYTES", 10**6)
    file, term = tmp_path / "terms", "<Term><String>solar cell</String></Term>"
    file.write_text(f"<DescriptorRecordSet>{f'<R>{term}</R>' * 40_000}</DescriptorRecordSet>")
    assert len(build_lexicon(file, "en").lexicon) == 1

    file.write_text(f"<DescriptorRecordSet><R>{term * 40_000}</R></DescriptorRecordSet>")
    with pytest.raises(InputError, match="records is over the limit of 1 MB"):
        build_lexicon(file, "en")
    file.write_text("solar cell\n" * 100_000)
    with pytest.raises(InputError, match="larger than 1 MB"):
        build_lexicon(file, "en")
