import base64
import io
import json
import logging

from indexer.cluster import path
from indexer.settings import load_settings
from indexer.stored.jobs import saved_job
from tests.admin.harness import ABSTRACT

HOSTILE = '<script>alert("x")</script> {{7*7}} =1+1'


def facets(answer):
    (values,) = answer.page.find_class("facets")
    return {link[0].text: int(link[1].text) for link in values.iter("a")}


def apply(admin, preview):
    (form,) = preview.page.xpath("//main//form")
    return admin.post(form.action, **dict(form.form_values()))


def test_markup_templates_and_formulas_stay_text_on_every_page(server, cli, index, tmp_path):
    id, under = f"a/../{HOSTILE}?#", f"/indices/{index}"
    records = [
        {"id": each, "title": HOSTILE, "abstract": f"{ABSTRACT} {HOSTILE}"} for each in (id, "b")
    ]
    (tmp_path / "two.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert cli("load", index, tmp_path / "two.jsonl").exit_code == cli("run", index).exit_code == 0
    admin = server.admin()
    label = next(iter(facets(admin.get(f"{under}/browse"))))
    preview = admin.post(f"{under}/curation/preview", action="rename", term=label, target=HOSTILE)
    answers = [
        preview,
        apply(admin, preview),
        admin.get(f"{under}/browse", q=HOSTILE),
        admin.get(f"{under}/browse", label=HOSTILE),
        admin.get(f"{under}/browse", since=HOSTILE),
        admin.get(f"{under}/document", id=id),
        admin.get(f"{under}/document", id=HOSTILE),
        admin.post(f"{under}/fields"),
        admin.post(f"{under}/schedules", mode="full", every=HOSTILE, timezone="UTC"),
        admin.post("/try", title=HOSTILE, text=f"</textarea>{HOSTILE}"),
        admin.get("/add", index=HOSTILE),
    ]
    assert [answer.status_code for answer in answers] == [
        *[200] * 4,
        400,
        200,
        404,
        200,
        400,
        200,
        400,
    ]
    for answer in answers:
        assert HOSTILE in answer.words, answer.request.url
        assert answer.page.xpath("//script/@src") == ["/static/admin.js"]
        assert len(answer.page.xpath("//script")) == 1
    assert "2 documents" in answers[2].words and "2 documents" in answers[3].words
    links = answers[3].page.xpath("//h3/a/@href")
    assert [admin.client.get(link).status_code for link in links] == [200, 200]


def test_rules_are_previewed_applied_exported_undone_and_imported(server, library):
    admin, curation = server.admin(), f"/indices/{library}/curation"
    before = facets(admin.get(curation))
    one, other, *_ = before
    unfinished = admin.post(f"{curation}/preview", action="merge", term=one)
    assert unfinished.status_code == 400 and 'fill in "New label"' in unfinished.words
    preview = admin.post(f"{curation}/preview", action="merge", term=one, target=other)
    assert f"would change the labels of {before[one]} documents" in preview.words
    assert facets(admin.get(curation)) == before
    merged = facets(apply(admin, preview))
    assert one not in merged and merged[other] >= before[one]
    refused = admin.post(f"{curation}/preview", action="block", term=one)
    assert refused.status_code == 400 and "already covers" in refused.words
    exported = admin.get(f"{curation}/rules.json").data
    undo = refused.page.xpath("//form[contains(@action, 'undo')]/@action")[0]
    assert "Undo: merge" in admin.get(undo).words
    assert facets(admin.post(undo)) == facets(admin.post(undo)) == before
    preview = admin.post(f"{curation}/preview", file=(io.BytesIO(exported), "rules.json"))
    assert facets(apply(admin, preview)) == merged


def test_type_ahead_counts_among_the_documents_found_and_one_can_gain_a_label(server, library):
    admin, browse = server.admin(), f"/indices/{library}/browse"
    shown = admin.get(f"{browse}?q=membrane&since=2000")
    (address,) = shown.page.xpath("//@data-complete")
    offered = {v["label"]: v["count"] for v in admin.get(f"{address}&prefix=carb").json["values"]}
    assert offered.items() <= facets(shown).items() | {(label, 1) for label in offered}
    everywhere = admin.get(f"{browse}/labels?prefix=carb").json["values"]
    assert 0 < sum(offered.values()) < sum(value["count"] for value in everywhere)

    form = {"action": "add", "term": "Staff picks", "document": "article-01"}
    shown = apply(admin, admin.post(f"/indices/{library}/curation/preview", **form))
    assert shown.request.args["id"] == "article-01"
    assert "Staff picks" in shown.page.xpath("//article//ul")[0].text_content()
    assert "Staff picks,1,new" in admin.get(f"/indices/{library}/curation/labels.csv").text


def test_results_come_in_pages_that_keep_the_search(server, library):
    admin, address, seen = server.admin(), "?since=1900&top=15", []
    while address:
        page = admin.get(f"/indices/{library}/browse{address}").page
        seen += page.xpath("//h3/a/@href")
        address = next(iter(page.xpath("//a[@rel='next']/@href")), None)
        assert address is None or "since=1900" in address
    assert len(seen) == len(set(seen)) == 40


def test_fields_that_hold_no_text_are_refused_and_nothing_is_saved(server, cluster, index):
    body = {"body": {"content": ABSTRACT}, "text": "Scanned by the library"}
    cluster.request("PUT", path(index, "_doc", "1"), params={"refresh": True}, body=body)
    admin, address = server.admin(), f"/indices/{index}/fields"
    admin.get(address)
    refused = admin.post(address, save="", **{"role:body.content": "", "role:text": ""})
    assert refused.status_code == 409 and saved_job(cluster, index) is None
    admin.post(
        address, save="", into=f"{index}-out", **{"role:body.content": "abstract", "role:text": ""}
    )
    job = saved_job(cluster, index)
    assert set(job.fields.text_paths) == {"title", "body.content", "claims"}
    assert job.into == f"{index}-out"
    cluster.request("DELETE", path(index))
    overview = admin.get("/")
    assert overview.status_code == 200 and index not in overview.words
    assert index in admin.get("/cluster").words


def test_with_the_cluster_down_pages_say_so_and_recover_and_no_password_shows(
    start_server, switch, library, caplog
):
    caplog.set_level(logging.INFO)
    server = start_server(load_settings(url=switch.url.replace("//", "//reader:hunter2@")))
    with_statistics = {"text": ABSTRACT, "index": library}
    extracted = server.api.post("/api/extract", json=with_statistics).json
    admin = server.admin()
    switch.set()
    down = [admin.get(page) for page in ("/", "/add", f"/indices/{library}/browse")]
    server.look()
    assert all(a.status_code == 503 and "cluster is not available" in a.words for a in down)
    assert server.api.get("/api/runs").status_code == 503
    assert server.api.get("/health").json["cluster"] == "down"
    assert "keyterms_cluster_up 0.0" in server.api.get("/metrics").text
    assert server.api.post("/api/extract", json=with_statistics).json == extracted
    assert admin.post("/try", text=ABSTRACT).status_code == 200
    switch.clear()
    back = admin.get("/")
    assert "40 of 40" in back.words and server.api.get("/health").json["cluster"] == "up"
    shown = " ".join([caplog.text, *(answer.text for answer in (*down, back))])
    assert switch.url in caplog.text
    assert "hunter2" not in shown and base64.b64encode(b"reader:hunter2").decode() not in shown
