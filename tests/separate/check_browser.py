"""`tox -e browser`: the report's page in Chromium."""

import shutil

from playwright.sync_api import sync_playwright

from ..crawling import scrapy_command
from ..test_report import HOSTILE, write
from .check_playwright import BROWSER_FLAGS


def test_the_page(tmp_path):
    write(tmp_path / "changes.jsonl")
    scrapy_command("charset", "report", "changes.jsonl", "--html", "page.html", cwd=tmp_path)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=BROWSER_FLAGS
        )
        page, events = browser.new_page(), []
        for event in ("dialog", "pageerror", "console", "request"):
            page.on(event, lambda what, event=event: events.append(event))
        page.goto((tmp_path / "page.html").as_uri())

        def texts(selector):
            return page.locator(selector).all_text_contents()

        assert texts(".tile b") == ["2 spiders", "1 spider", "1 spider", "0 spiders"]
        assert HOSTILE.replace("\x1b", "U+001B") in texts(".text")
        assert page.locator("img").count() == 0
        assert {link.split(":")[0] for link in texts("a")} == {"http", "https"}
        page.select_option("#spider", "shop")
        assert texts(".verdict") == ["fixes text", "safe: only cleaning"]
        page.select_option("#kind", "repaired")
        assert (texts("del"), texts("ins")) == (["Ã©U+200B"], ["é"])
        assert "repaired1" in texts(".bar")
        page.fill("#host", "a.ex")
        assert texts("#groups") == ["Nothing matches these filters."]
        assert events == ["request"]  # the page itself, and nothing else
