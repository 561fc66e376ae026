"""`keyterms serve` on the real node, driven in real Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from features.document import Document
from indexer import Index
from indexer.cluster import Action
from tests.admin.conftest import EXAMPLES
from tests.admin.harness import ABSTRACT, TOKEN, button, link, serve_command
from tests.retrieval.applications import APPLICATION, COLLECTION
from tests.subjects import farming


@pytest.fixture
def papers(cluster, index):
    """The examples, under field names of the owner's own."""
    records = [json.loads(line) for line in EXAMPLES.read_text().splitlines()]
    sources = {r["id"]: {"name": r["title"], "body": {"summary": r["abstract"]}} for r in records}
    cluster.bulk(
        (Action("index", index, *pair) for pair in sources.items()),
        params={"refresh": True},
        may_create=True,
    )
    return index


def test_from_logging_in_to_blocking_a_term(page, papers, switch):
    with serve_command(KEYTERMS_ADMIN_TOKEN=TOKEN, KEYTERMS_URL=switch.url) as server:
        log_in_by_keyboard(page, server.url)
        add_the_index(page, papers)
        schedule_it_and_see_terms_arrive(page)
        label, count = drill_down(page)
        block(page, label, count)
        review(page)
        see_no_page_wider_than_a_phone(page, server.url, papers)
        see_the_cluster_go_and_come_back(page, server.url, switch)
    assert "Traceback" not in server.log and TOKEN not in server.log


def log_in_by_keyboard(page, url):
    page.goto(url)
    expect(page.get_by_label("Token")).to_be_focused()
    page.keyboard.type(TOKEN)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()


def add_the_index(page, index):
    link(page, "Add an index").click()
    page.get_by_label("Index, alias or pattern").fill(index)
    page.keyboard.press("Enter")
    page.get_by_label("name", exact=True).select_option("title")
    page.get_by_label("body.summary").select_option("abstract")
    button(page, "Preview").click()
    expect(page.locator(".answer")).to_contain_text("From 40 of 40 documents")
    expect(page.locator(".answer .chips li")).to_have_count(20)
    button(page, "Save").click()
    expect(page.locator(".figures")).to_contain_text("0 of 40")


def schedule_it_and_see_terms_arrive(page):
    tabs = page.get_by_role("navigation", name="This index")
    link(tabs, "Schedules").click()
    page.get_by_label("by cron").check()
    page.get_by_label("Cron expression").fill("0 3 * * 0")
    button(page, "Show next times").click()
    expect(page.get_by_role("status")).to_contain_text(re.compile(r"Sun \d+ \w+ \d+, 03:00 CES?T"))
    page.get_by_label("at an interval").check()
    page.get_by_role("textbox", name="Every").fill("5 seconds")
    button(page, "Save").click()
    expect(page.get_by_role("table")).to_contain_text("Every 5 seconds")
    link(tabs, "Runs").click()
    # Nothing reloads the page from here: it keeps itself current.
    expect(page.locator(".figures")).to_contain_text("40 of 40")
    expect(page.locator("#history")).to_contain_text(re.compile(r"schedule\s+finished"))
    expect(page.locator(".chart rect")).to_have_count(1)
    link(tabs, "Schedules").click()
    button(page, "Pause").click()
    expect(button(page, "Resume")).to_be_visible()


def drill_down(page):
    link(page, "Browse").click()
    commonest = page.locator(".facets a").first
    label, count = (commonest.locator(part).inner_text() for part in ("span", "small"))
    page.get_by_label("Find a key-term").fill(label[:4])
    expect(page.locator(f'#labels option[value="{label}"]')).to_be_attached()
    commonest.click()
    expect(page.get_by_role("heading", name=f"{count} documents", exact=True)).to_be_visible()
    page.locator(".hits h3 a").first.click()
    expect(page.locator("article mark").first).to_be_visible()
    link(page.locator("article"), label).click()
    return label, count


def block(page, label, count):
    link(page, "Curate").click()
    button(page, "Preview").click()
    expect(page.locator("del")).to_have_text([label] * int(count))
    button(page, "Apply").click()
    expect(page.get_by_role("status")).to_contain_text("Added rule")
    link(page, "Browse").click()
    expect(page.get_by_role("heading", name="40 documents")).to_be_visible()
    expect(page.locator(".facets").get_by_text(label, exact=True)).to_have_count(0)


def review(page):
    link(page, "Curation").click()
    link(page, "Review the labels").click()
    boxes = page.get_by_role("checkbox")
    expect(boxes).to_have_count(50)
    first = [box.get_attribute("value") for box in boxes.all()[:4]]
    for box in boxes.all()[:2]:
        box.check()
    button(page, "Hide").click()
    expect(boxes.first).to_have_value(first[2])
    boxes.first.check()
    page.get_by_label("Merge the ticked labels into").fill(first[3])
    page.keyboard.press("Enter")
    button(page, "Apply").dblclick()
    expect(page.get_by_role("heading", name="Review the labels")).to_be_visible()
    button(page, "Approve all unticked").click()
    expect(page.get_by_role("status")).to_contain_text("and 47 more")
    page.get_by_label("Show").select_option("hidden")
    button(page, "Show").click()
    expect(boxes).to_have_count(2)
    link(page, "Curation").click()
    expect(page.get_by_text(f'merge "{first[2]}"')).to_have_count(1)


def see_no_page_wider_than_a_phone(page, url, index):
    page.set_viewport_size({"width": 360, "height": 740})
    tabs = ("", "/schedules", "/browse", "/document?id=article-01", "/curation", "/fields")
    tabs += ("/curation/review", "/vocabulary", "/checks", "/remove")
    for address in ("/", "/add", "/cluster", *(f"/indices/{index}{tab}" for tab in tabs), "/try"):
        assert page.goto(url + address).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address


def see_the_cluster_go_and_come_back(page, url, switch):
    switch.set()
    page.get_by_label("Abstract or full text").fill(ABSTRACT)
    button(page, "Suggest keywords").click()
    expect(page.locator(".keywords")).to_contain_text("zeolite membrane")
    page.goto(url)
    expect(page.get_by_role("heading")).to_have_text("The cluster is not available")
    switch.clear()
    expect(page.locator(".figures")).to_contain_text("40 of 40")


def test_a_searcher_uploads_an_application_steers_it_and_takes_the_chart(
    page, cli, index, tmp_path
):
    files = {"collection.json": COLLECTION, "draft.json": APPLICATION}
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    assert cli("load", index, tmp_path / "collection.json").exit_code == 0
    assert cli("run", index).exit_code == 0
    first_hit = page.locator("ol.list h3").first
    with serve_command(KEYTERMS_ADMIN_TOKEN=TOKEN) as server:
        log_in_by_keyboard(page, server.url)
        page.goto(f"{server.url.rstrip('/')}/indices/{index}/browse")
        link(page, "Prior art").click()
        page.get_by_label("Or a file").set_input_files(tmp_path / "draft.json")
        button(page, "Search").click()
        expect(first_hit).to_contain_text("filed before, published after")
        expect(page.locator("code").first).to_contain_text("ta=humid*")

        button(page, "Drop humidity probe").click()
        expect(page.get_by_label("Drop", exact=True)).to_have_value("humidity probe")
        page.get_by_label("Add").fill("crank")
        page.keyboard.press("Enter")
        expect(page.locator("code").first).to_contain_text("ta=crank*")
        expect(first_hit).not_to_contain_text("probe")
        with page.expect_download() as started:
            button(page, "Chart as CSV").click()
        assert "draft,1e,yes,a humidity probe" in started.value.path().read_text()
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert "Traceback" not in server.log


def test_a_click_on_a_broad_subject_finds_the_narrower_ones(page, settings, index, tmp_path):
    farm = Index(index, settings)
    farm.load(farming.documents())
    farm.load([Document("bold", text="Heavy type\nHeavy type is set in heavy type.")])
    (tmp_path / "farming.ttl").write_text(farming.THESAURUS)
    farm.set_vocabulary(tmp_path / "farming.ttl")
    farm.run()
    with serve_command(KEYTERMS_ADMIN_TOKEN=TOKEN) as server:
        log_in_by_keyboard(page, server.url)
        expect(page.get_by_label("Token")).to_have_count(0)
        page.goto(f"{server.url.rstrip('/')}/indices/{index}/browse")
        tree, hits = page.get_by_role("list", name="Subjects"), page.locator(".hits h3")
        expect(tree.locator("> li > a")).to_have_text(["Crops 4", "Cattle 1"])
        expect(tree.locator("> li > ul > li > a")).to_have_text(["Cereals 3", "<b>Bold</b> 1"])
        link(page, "Cereals 3").click()
        expect(hits).to_have_count(3)
        expect(tree.get_by_role("link")).to_have_text(["Cereals 3", "Rice 2", "Maize 1"])
        page.get_by_label("Words to search for").fill("paddy cows")
        button(page, "Search").click()
        expect(hits).to_have_count(1)
        link(page, "Remove the subject Cereals").click()
        expect(hits).to_have_count(2)
        address = f"{server.url.rstrip('/')}/api/indices/{index}/facets?subject=paddy"
        answer = page.request.get(address, headers={"Authorization": f"Bearer {TOKEN}"}).json()
    rice = {"uri": f"{farming.EX}rice", "label": "Rice", "count": 2, "narrower": []}
    assert (answer["total"], answer["subjects"]) == (2, [rice])
