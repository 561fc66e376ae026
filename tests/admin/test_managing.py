"""What the commands do is done, and undone, from the pages."""

import io
import json

from indexer import Index
from indexer.cluster import path
from indexer.ranking.model import Model
from indexer.schedules.schedule import list_schedules
from indexer.stored.jobs import Job, save_job, saved_job
from tests.admin.conftest import EXAMPLES
from tests.admin.harness import ABSTRACT
from tests.subjects import farming
from tests.sync.owner import Owner

TEXTS = {id: {"title": f"Zeolite membranes, part {id}", "text": ABSTRACT} for id in "abc"}


def file(name, content):
    return io.BytesIO(content if isinstance(content, bytes) else content.encode()), name


def save(admin, index, **form):
    """Twice, where the page asks to be sure."""
    answer = admin.post(f"/indices/{index}/fields", save="", **form)
    if seen := answer.page.xpath("//button[@name='save']/@value[. != '']"):
        answer = admin.post(f"/indices/{index}/fields", save=seen[0], **form)
    return answer


def test_a_target_is_set_changed_and_dropped_and_rules_and_schedules_stay(
    server, settings, cluster, index, tmp_path
):
    owner, papers, admin = Owner(cluster, index).put(TEXTS), Index(index, settings), server.admin()
    (tmp_path / "terms.csv").write_text("uri,label\nhttp://example.org/1,Zeolites\n")
    papers.set_vocabulary(tmp_path / "terms.csv")
    papers.run()
    papers.block("flue gas")
    server.api.post("/api/schedules", json={"index": index, "every": "1 day"})
    asked = admin.post(f"/indices/{index}/fields", save="", into=f"{index}-1")
    assert "removes the key-terms of 3 documents" in asked.words and all(owner.terms().values())
    places = [owner.other("-1"), owner.other("-2"), owner]
    for place in places:
        saved = save(admin, index, into=place.name * (place is not owner))
        assert "0 of 3" in saved.words and "Backlog 3" in saved.words
        papers.run()
        assert [any(each.terms().values()) for each in places] == [each is place for each in places]
        assert all(terms and "flue gas" not in terms for terms in place.terms().values())
        assert all(source["keyterms"]["subjects"] for source in place.sources().values())
    assert owner.sources().keys() == TEXTS.keys() and not places[0].exists()
    assert len(list_schedules(cluster, index)) == 1 and len(papers.runs()) == 4


def test_text_that_the_mapping_hides_is_offered_and_a_field_that_is_not_kept_is_named(
    server, cluster, index
):
    flat = "flat_object" if cluster.kind == "opensearch" else "flattened"
    properties = {"meta": {"type": flat}, "raw": {"type": "object", "enabled": False}}
    source = {"meta": {"name": "Zeolite membranes"}, "raw": {"body": ABSTRACT}, "text": ABSTRACT}
    mappings = {"properties": properties, "_source": {"excludes": ["text"]}}
    Owner(cluster, index).create(mappings).put({"1": source})
    admin, address = server.admin(), f"/indices/{index}/fields"
    roles = {"role:text": "text", "role:meta.name": "title", "role:raw.body": "abstract"}
    assert admin.get(address).page.xpath("//table//select/@name") == list(roles)
    refused = admin.post(address, **roles)
    assert "“Write to another index”" in refused.page.get_element_by_id("refusal").text
    shown = admin.post(address, save="", into=f"{index}-out", **roles)
    assert 'leaves "text" out of _source' in shown.words and "flue gas" in shown.words
    assert saved_job(cluster, index) is None
    save(admin, index, into=f"{index}-out", **roles)
    assert saved_job(cluster, index).fields.mapped["abstract"] == ("raw.body",)


def test_a_rebuilt_index_starts_like_a_deleted_one_whose_state_can_then_go(
    server, settings, cluster, index
):
    renamed = {id: {"body": source["text"]} for id, source in TEXTS.items()}
    old, admin = Owner(cluster, index).put(renamed), server.admin()
    Index(index, settings).run(fields=["text=body"])
    Index(index, settings).block("flue gas")
    old.request("DELETE")
    new = old.other("-2").put(renamed)
    admin.post(f"/indices/{new.name}/fields", start="", like=index)
    server.wait_for_runs()
    assert all(terms and "flue gas" not in terms for terms in new.terms().values())
    (removal,) = admin.get("/cluster").page.xpath("//a[text()='Remove what is kept']/@href")
    assert admin.get(removal).status_code == admin.post(removal, name=index).status_code == 200
    assert (
        saved_job(cluster, index) is None
        and "flue gas" in admin.get(f"/indices/{new.name}/curation").words
    )


def test_files_are_loaded_given_a_vocabulary_checked_and_removed(server, settings, cluster, index):
    admin, under = server.admin(), f"/indices/{index}"
    refused = admin.post("/add", name="Papers", file=file("a.txt", ABSTRACT))
    assert refused.status_code == 400 and "no capital letters" in refused.words
    files = [file("../a.jsonl", EXAMPLES.read_text()), file("b.json", "{")]
    loaded = admin.post("/add", name=index, file=files)
    assert "Loaded 40 documents" in loaded.words and "could not be loaded: b.json" in loaded.words
    shown = admin.post(f"{under}/vocabulary", file=file("farming.ttl", farming.THESAURUS))
    assert "farming.ttl" in shown.words and Index(index, settings).vocabulary().concepts
    assert "No vocabulary" in admin.post(f"{under}/vocabulary", remove="").words
    Index(index, settings).run()
    queries = "\n".join(json.dumps({"id": id, "text": "zeolite membranes"}) for id in "pq")
    qrels = file("qrels", "p 0 article-01 1\nq 0 article-02 1\n")
    checks = admin.post(
        f"{under}/checks", action="compare", queries=file("q.jsonl", queries), qrels=qrels
    )
    assert "40 of 40 documents have key-terms" in checks.words
    assert "on 2 of your queries" in checks.words
    assert admin.post(f"{under}/remove", name="another").status_code == 400
    assert (
        "key-terms of 40 documents" in admin.post(f"{under}/remove", name=index, documents="").words
    )
    assert not cluster.request("HEAD", path(index), allow=(404,))
    assert admin.post(f"{under}/remove", name=index).request.path == "/"


def test_a_target_that_was_saved_with_a_wrong_name_can_be_dropped(server, cluster, index):
    Owner(cluster, index).put(TEXTS)
    save_job(cluster, Job(index, into="Vault-Terms"))
    save(server.admin(), index, into="")
    assert saved_job(cluster, index).into == ""


def test_the_model_is_scored_on_the_documents_own_keywords(server, added):
    scores = server.admin().post(f"/indices/{added}/checks", action="evaluate").page
    rows = [[cell.text for cell in row] for row in scores.xpath("//form//tbody/tr")]
    assert rows[1][:3] == ["TF-IDF", "20", "5"] and float(rows[1][3].split()[0]) > 0


def test_an_owners_index_is_never_deleted(server, cluster, index):
    owner, admin = Owner(cluster, index).put(TEXTS), server.admin()
    save(admin, index)
    assert "Also delete" not in admin.get(f"/indices/{index}/remove").words
    admin.post(f"/indices/{index}/remove", name=index, documents="")
    assert owner.sources() == TEXTS


def test_lexicons_the_model_and_hals_keywords_come_and_go(server, settings, cluster, index):
    Owner(cluster, index).put(TEXTS)
    papers, admin = Index(index, settings), server.admin()
    papers.run()
    shown = admin.post("/cluster", action="import-lexicon", file=file("gases.txt", "flue gas\n"))
    assert 'Imported 1 term as "gases"' in shown.words and papers.status().backlog == 3
    assert len(server.service.extractors.get().lexicon) == 1
    for _ in range(2):
        assert admin.post("/cluster", action="remove-lexicon", name="gases").status_code == 200
    assert papers.status().backlog == len(server.service.extractors.get().lexicon) == 0

    refused = admin.post("/cluster", action="store-model", file=file("my.model", "no model"))
    assert "my.model" in refused.words and "/my.model" not in refused.words
    packed = Model.packaged().to_bytes()
    assert (
        "stored model" in admin.post("/cluster", action="store-model", file=file("m", packed)).words
    )
    assert (
        Model.from_bytes(admin.get("/cluster/keyterms.model").data, "").fingerprint
        == Model.packaged().fingerprint
    )
    assert "Runs use the packaged model" in admin.post("/cluster", action="reset-model").words

    records = [{"docid": "1", "halId_s": "hal-1", "en_keyword_s": ["zeolite", "membranes"]}]
    reply = file("hal.json", json.dumps({"response": {"numFound": 1, "docs": records}}))
    assert "holds 1 record." in admin.post("/cluster", action="import-hal", file=reply).words
    assert "holds 0 records" in admin.post("/cluster", action="remove-hal").words
