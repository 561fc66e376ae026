"""In real Chromium: clicks, Back and logins lose nothing, and do what was meant."""

import pytest
from playwright.sync_api import expect

from indexer import Index
from indexer.schedules.schedule import list_schedules
from indexer.settings import load_settings
from tests.admin.harness import ABSTRACT, TOKEN, button, link
from tests.relay.server import Response, forward, serving
from tests.sync.owner import Owner

BATTERIES = "Lithium batteries\n\nSolid electrolytes make lithium batteries safer."


@pytest.fixture
def papers(settings, cluster, index):
    """The first was stored late in the evening, five hours behind UTC."""
    dates = ("2019-03-07T23:30:00-05:00", "2019-03-08T12:00:00Z", "2020-01-01")
    sources = {
        date: {"title": f"Zeolites of {date}", "text": ABSTRACT, "date": date} for date in dates
    }
    Owner(cluster, index).put(sources)
    Index(index, settings).run()
    return index


def log_in(page):
    page.get_by_label("Token").fill(TOKEN)
    button(page, "Log in").dblclick()
    expect(button(page, "Log out")).to_be_visible()


def test_nothing_typed_is_lost_and_each_click_does_what_was_meant(page, server, cluster, papers):
    with server.listening() as url:
        under = f"{url}/indices/{papers}"
        log_in_from_two_tabs_after_a_restart(page, server, url)
        try_a_text_and_a_file(page, server, papers)
        go_back_from_a_preview(page, under)
        schedule(page, under, cluster)
        mistype_the_target(page, under)
        browse_by_day_and_keyboard_on_a_phone(page, under)


def log_in_from_two_tabs_after_a_restart(page, server, url):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(f"{url}/try")
    server.restart()
    for tab in (other, page):
        log_in(tab)
    other.close()


def try_a_text_and_a_file(page, server, index):
    text, keywords = page.get_by_label("Abstract or full text"), page.locator(".keywords")
    text.fill(ABSTRACT)
    server.restart()
    button(page, "Suggest keywords").click()
    log_in(page)
    expect(keywords).to_contain_text("eolite")
    expect(text).to_have_value(ABSTRACT)
    link(page, "Cluster").click()
    page.go_back()
    expect(keywords).to_contain_text("eolite")

    upload = {"name": "cells.txt", "mimeType": "text/plain", "buffer": BATTERIES.encode()}
    page.get_by_label("Or a file").set_input_files(upload)
    button(page, "Suggest keywords").click()
    expect(keywords).to_contain_text("ithium")
    page.get_by_label("Collection").select_option(index)
    with page.expect_navigation():
        button(page, "Suggest keywords").click()
    expect(page.locator(".answer")).to_contain_text("From the file cells.txt")
    expect(keywords).to_contain_text("ithium")
    text.press_sequentially(" ")
    button(page, "Suggest keywords").click()
    expect(page.locator(".answer")).to_contain_text("From the pasted text")


def go_back_from_a_preview(page, under):
    page.goto(f"{under}/curation")
    page.get_by_label("Label", exact=True).fill("flue gas")
    page.get_by_label("Rename it").check()
    page.get_by_label("New label").fill("Sieves")
    for leave in (link(page, "Cancel").click, page.go_back):
        button(page, "Preview").click()
        page.locator(".list a").first.click()
        expect(page.locator("article")).to_be_visible()
        page.go_back()
        expect(button(page, "Apply")).to_be_visible()
        leave()
        expect(page.get_by_label("New label")).to_have_value("Sieves")
        expect(page.get_by_label("Rename it")).to_be_checked()


def schedule(page, under, cluster):
    page.goto(f"{under}/schedules")

    def enter(interval):
        page.get_by_role("textbox", name="Every").fill(interval)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    enter("1 month")
    button(page, "Pause").click()
    expect(button(page, "Resume")).to_be_visible()
    enter("1 month")
    expect(button(page, "Pause")).to_be_visible()
    enter("1 week")
    button(page, "Delete").first.dblclick(delay=100)
    expect(page.get_by_role("status")).to_have_text("The schedule is deleted.")
    assert [each.timing.describe() for each in list_schedules(cluster)] == ["Every month"]


def mistype_the_target(page, under):
    page.goto(f"{under}/fields")
    box = page.get_by_label("Write to another index")
    box.fill("Vault-Terms")
    button(page, "Save").click()
    expect(page.locator("#refusal")).to_contain_text("no capital letters")
    expect(box).to_be_focused()
    expect(box).to_have_value("Vault-Terms")


def browse_by_day_and_keyboard_on_a_phone(page, under):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{under}/browse")
    hits = page.locator(".hits h3 a")
    assert hits.first.bounding_box()["y"] < 740 / 2
    expect(page.get_by_label("Words to search for")).to_be_focused()
    for _ in range(3):
        page.keyboard.press("Tab")
    expect(hits.first).to_be_focused()
    for day in ("2019-03-07", "2019-03-08"):
        page.get_by_label("Since").fill(f"{day} ")
        page.get_by_label("Until").fill(f" {day}")
        page.keyboard.press("Enter")
        expect(hits).to_contain_text([f"Zeolites of {day}"])
        expect(hits).to_have_count(1)


def test_a_proxys_503_is_an_outage_and_the_page_comes_back(
    page, settings, start_server, cluster_url
):
    away = []

    def answer(sent):
        busy = Response(503, b"<h1>No backend</h1>", {"content-type": "text/html"})
        return busy if away else forward(cluster_url, sent)

    with serving(answer) as relay:
        server = start_server(load_settings(url=relay))
        with server.listening() as url:
            page.goto(url)
            log_in(page)
            away.append(True)
            server.look()
            assert server.api.get("/health").json["cluster"] == "down"
            assert "keyterms_cluster_up 0.0" in server.api.get("/metrics").text
            page.reload()
            expect(page.get_by_role("heading")).to_have_text("The cluster is not available")
            away.clear()
            expect(page.get_by_role("heading", name="Overview")).to_be_visible()
