from indexer.cluster.documents import pages
from tests.sync.owner import papers, text_on

EVERYTHING = {"query": {"match_all": {}}}


def ids_in(found):
    return sorted(hit["_id"] for page in found for hit in page)


def test_pages_smaller_than_the_number_of_shards_give_each_document_once(papers_index):
    owner = papers_index.create(number_of_shards=5).put(papers(23))
    assert ids_in(pages(owner.cluster, owner.name, EVERYTHING, 2)) == sorted(papers(23))


def test_an_id_that_recurs_under_another_routing_comes_each_time(papers_index):
    owner = papers_index.create(number_of_shards=2).put(papers(12), routing="a")
    owner.put(papers(12, first=-1), routing="b").put(papers(12, first=-2), routing="c")
    expected = sorted(hit["_id"] for hit in owner.hits())
    assert len(expected) > len(set(expected))
    assert ids_in(pages(owner.cluster, owner.name, EVERYTHING, 3)) == expected


def test_a_document_edited_before_its_page_is_read_still_comes(papers_index):
    owner = papers_index.create().put(papers(10))
    walk = pages(owner.cluster, owner.name, EVERYTHING, 4)
    first = next(walk)
    owner.edit("6", text=text_on("heat pump"))
    assert ids_in([first, *walk]) == sorted(papers(10))


def test_runs_curation_and_undo_leave_no_search_open_that_could_block_a_replica(
    papers_index, faulty, cli, run
):
    owner, targets = papers_index.create().put(papers(30)), []
    faulty.rule = lambda exchange: targets.append(exchange.target) or exchange.forward()
    run(owner)
    owner.delete("0", "1", "2")
    run(owner)
    assert cli("curate", "block", owner.name, "solar cell").exit_code == 0
    assert cli("undo", owner.name).exit_code == 0
    assert set(owner.terms().values()) == {None}
    assert [target for target in targets if "scroll" in target] == []
