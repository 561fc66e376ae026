"""What a name stands for: which names share labels and rules, and which may not both be run."""

from indexer.corpus.jobs import Job
from indexer.sync.survey import Surveyor
from tests.sync.owner import papers


def block(owner):
    owner.request("PUT", "_settings", body={"index.blocks.write": True})


def test_a_survey_leaves_out_and_names_the_indices_that_cannot_be_written(papers_index, run):
    sound, done, behind = (papers_index.other(f"-{n}").put(papers(2)) for n in "abc")
    run(papers_index.name + "-*")
    block(done)
    block(behind.put(papers(1, first=2)))
    unsafe = papers_index.other("-d").create({"_source": {"excludes": ["n"]}}).put(papers(1))

    surveyor = Surveyor(papers_index.cluster, Job(papers_index.name + "-*"), to_write=True)
    assert [shard.part.name for shard in surveyor.survey()] == [sound.name, done.name]
    assert "read-only" in surveyor.skipped.pop(behind.name)
    assert list(surveyor.skipped) == [unsafe.name]
