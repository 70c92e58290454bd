"""`tox -e browser`: the report's page in Chromium, with 300 spiders."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from ..crawling import scrapy_command
from ..samples import FRENCH, HEBREW, misread
from ..test_report import HOSTILE, change, crawled, write
from .check_playwright import BROWSER_FLAGS

VERDICTS = {
    "look first": 12,
    "not checked": 8,
    "fixes text": 80,
    "only cleaning": 150,
    "nothing changes": 50,
}
WORDS = HEBREW.split()


def fleet():
    """Lines for 300 spiders on about 2,000 hosts."""

    def spider(name, *kinds_of_changes, hosts=8, items=40):
        changes = [
            change(name, f"https://shop{host}.{name}.example/p/{index}", *kinds)
            for host in range(hosts)
            for index, kinds in enumerate(kinds_of_changes)
        ]
        return crawled(name, *changes, items=items)

    def one(kind, field, before, after, why="why"):
        details = {"field": field, "before": before, "after": after, "explanation": why}
        return change("samples", "https://samples.example/", kind, **details)

    samples = [
        *[one("repaired", "name", "CafÃ©", "Café", "utf-8 read as windows-1252")] * 39,
        one("repaired", "city", "Ðakovo", "Đakovo", "windows-1250 read as windows-1252"),
        one("normalized", "accent", "the\u0301", "thé"),
        one(
            "invisible", "hebrew", f"\u200e{WORDS[0]}\u200b {WORDS[1]}!", f"{WORDS[0]} {WORDS[1]}!"
        ),
        one("decoded", "long", misread(FRENCH * 20), FRENCH * 20),
    ]
    hostile = dict.fromkeys(("before", "after", "field", "explanation", "advice"), HOSTILE)
    lines = crawled("samples", *samples)
    lines += crawled(HOSTILE, change(HOSTILE, "javascript:alert(1)", "lost", **hostile))
    lines += spider("broad", ["lost"], ["trimmed"], hosts=35)
    for number in range(10):
        lines += spider(f"risky{number}", ["rewritten"], hosts=1)[:-1]
        lines += spider(f"risky{number}", ["trimmed"])[1:]
    lines += [line for n in range(8) for line in spider(f"blocked{n}", items=0)]
    lines += [line for n in range(79) for line in spider(f"garbled{n}", ["repaired"], ["trimmed"])]
    lines += [line for n in range(150) for line in spider(f"padded{n}", ["invisible"])]
    return lines + [line for n in range(50) for line in spider(f"plain{n}")]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=BROWSER_FLAGS
        )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write(folder / "changes.jsonl", fleet())
    (folder / "cut.jsonl").write_text('{"version": 1, "spi')
    errors = [
        change("fails", "", "error", explanation=f"only {side} the plugin", traceback=side)
        for side in ("with", "without")
    ]
    write(folder / "errors.jsonl", crawled("fails", *errors))
    inputs = {"fleet": ["changes.jsonl"], "broken": ["gone", "cut.jsonl"]}
    for name, files in {**inputs, "errors": ["errors.jsonl"]}.items():
        scrapy_command("charset", "report", *files, "--html", f"{name}.html", cwd=folder)
    return folder


@pytest.fixture
def page(browser, folder):
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(permissions=permissions) as context:
        page, events = context.new_page(), []
        for event in ("dialog", "pageerror", "console"):
            page.on(event, events.append)
        page.on("request", lambda sent: sent.url.startswith("file:") or events.append(sent))
        page.goto((folder / "fleet.html").as_uri())
        yield page
        assert events == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def open_spider(page, name):
    page.fill("#text", name)
    page.locator(".spider summary").first.click()


def test_one_row_for_each_spider_worst_first(page):
    assert texts(page, ".tile b") == list(map(str, VERDICTS.values()))
    assert texts(page, ".verdict") == [v for v, count in VERDICTS.items() for _ in range(count)]
    expect(page.locator(".spider").nth(4)).to_be_in_viewport()
    assert texts(page, ".spider:first-of-type summary > *") == [
        "look first",
        "risky0",
        "1 page with a new body",
        "9 pages, 40 items",
    ]
    assert "safe" not in page.inner_text("body")
    assert "scrapy charset compare" in page.inner_text("#limits")
    assert "response.body is rewritten" in texts(page, ".bar small")
    expect(page.locator("#notices")).to_be_hidden()


def test_filters_change_no_verdict_and_all_parts_agree_after_back(page, folder):
    def shown():
        bars = dict(zip(texts(page, ".bar b"), texts(page, ".total"), strict=True))
        chosen = page.input_value("#kind"), page.input_value("#text")
        return len(texts(page, ".spider")), page.inner_text("#totals"), bars["trimmed"], *chosen

    everything = (300, "300 of 300 spiders", "747", "", "")
    assert shown() == everything
    page.select_option("#kind", "trimmed")
    assert texts(page, ".verdict") == ["look first"] * 11 + ["fixes text"] * 79
    assert texts(page, ".tile b") == ["11", "0", "79", "0", "0"]
    page.click(".tile.v0")
    assert shown() == (11, "11 of 300 spiders", "115", "trimmed", "")
    page.fill("#text", "shop7.risky3")
    narrow = (1, "1 of 300 spiders", "8", "trimmed", "shop7.risky3")
    assert (shown(), texts(page, ".verdict")) == (narrow, ["look first"])
    page.goto((folder / "broken.html").as_uri())
    page.go_back()
    assert shown() == narrow
    page.go_back()
    expect(page.locator(".spider")).to_have_count(11)
    assert shown() == (11, "11 of 300 spiders", "115", "trimmed", "")
    page.click("#clear")
    assert shown() == everything


def test_the_names_in_view_are_copied(page):
    page.click(".tile.v1")
    page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Copied 8 names")
    assert page.evaluate("navigator.clipboard.readText()").split() == [
        f"blocked{n}" for n in range(8)
    ]


def test_hosts_open_beneath(page):
    open_spider(page, "broad")
    assert len(texts(page, ".host")) == 10
    page.click(".more")
    assert len(texts(page, ".host")) == 30


def test_examples(page):
    open_spider(page, "samples")

    def row(field):
        return page.locator("tr", has=page.locator(f"b:text-is('{field}'), b :text-is('{field}')"))

    assert texts(page, ".where b")[0] == "city"
    assert texts(row("city"), ".code-points") == ["U+00D0", "U+0110"]
    assert texts(row("accent"), ".code-points") == ["U+0065 U+0301", "U+00E9"]
    before, after = texts(row("long"), ".text")
    assert before.replace("U+00A0", "\xa0").replace("U+009D", "\x9d") == misread(after[:-1]) + "…"
    where = """(cell, words) => words.map((word) => {
        const node = [...cell.childNodes].find((child) => child.data?.includes(word));
        const range = new Range();
        range.setStart(node, node.data.indexOf(word));
        range.setEnd(node, node.data.indexOf(word) + word.length);
        return range.getBoundingClientRect().x;
    })"""
    for cell in row("hebrew").locator(".text").all():
        first, second, mark = cell.evaluate(where, [*WORDS[:2], "!"])
        assert first > second > mark
    page.select_option("#kind", "repaired")
    assert texts(page, ".sample") == ["Examples: 3 of 40"]
    command = "scrapy charset report changes.jsonl --list --spider samples --kind repaired"
    assert texts(page, ".beneath code") == [command]


def test_a_traceback_is_under_the_run_that_had_it(page, folder):
    page.goto((folder / "errors.html").as_uri())
    open_spider(page, "fails")
    assert texts(page, "tr > :nth-child(2)") == ["Without the plugin", "", "without"]
    assert texts(page, "tr > :nth-child(3)") == ["With it", "with", ""]


def test_scraped_text_stays_text(page):
    open_spider(page, "onerror")
    assert HOSTILE.replace("\x1b", "U+001B") in texts(page, ".text")
    assert page.locator("img, a").count() == 0


def test_broken_input_is_announced(page, folder):
    page.goto((folder / "broken.html").as_uri())
    expect(page.locator("#notices")).to_be_in_viewport()
    missing, malformed = texts(page, "#notices li")
    assert ("cannot read gone" in missing, "1 malformed line" in malformed) == (True, True)
    assert texts(page, ".verdict") == ["not checked"]
