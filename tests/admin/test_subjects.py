from indexer import Index
from tests.subjects import farming
from tests.subjects.farming import EX, TEXTS, THESAURUS


def test_try_it_enrich_and_a_documents_page_give_the_subjects_of_a_run(
    server, settings, cluster, index, tmp_path
):
    (tmp_path / "farming.ttl").write_text(THESAURUS)
    farm = Index(index, settings)
    farm.load(farming.documents())
    farm.set_vocabulary(tmp_path / "farming.ttl")
    farm.run()
    stored = cluster.request("GET", f"/{index}/_doc/rice")["_source"]["keyterms"]
    assert stored["subject_uris"] == [f"{EX}rice", f"{EX}cereals", f"{EX}crops"]

    source = {"text": TEXTS["rice"]}
    assert farm.enrich(source) == stored
    assert server.api.post(f"/api/indices/{index}/enrich", json=source).json == stored

    admin = server.admin()
    admin.get("/try")
    tried = admin.post("/try", text="Heavy type\nPrinters like heavy type.", index=index)
    assert "<b>Bold</b>" in tried.words
    page = admin.get(f"/indices/{index}/document", id="maize").page
    (address,) = page.xpath("//a[text()='Maize']/@href")
    assert "Corn in dry years" in (words := admin.get(address).words) and "Paddy" not in words
