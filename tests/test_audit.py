"""The audit, the changes file and the signals."""

import dataclasses
import gzip
import json
import os

import pytest
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.exceptions import DropItem, IgnoreRequest

from scrapy_charset import signals

from .crawling import PageSpider, Spider, crawl, page_name, scrapy_command
from .samples import FRENCH, LEGACY, RUSSIAN, html, labelled, misread
from .server import Reply
from .test_evidence import Texts
from .test_items import Row
from .test_middleware import PAGES

UTF8 = labelled("utf-8")


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def report(*files, cwd):
    run = scrapy_command("charset", "report", *files, "--json", cwd=cwd)
    return {row["spider"]: row for row in json.loads(run.stdout)["spiders"]}


@dataclasses.dataclass
class Product:
    page: str
    offers: list


class Everything(PageSpider):
    def parse(self, response):
        for page in super().parse(response):
            del page["headers"][b"Date"]
            yield {**page, "class": type(response).__name__, "meta": sorted(response.meta)}
        yield Product(page_name(response), [{"name": " CafÃ©\u200b"}])


class Rows(Spider):
    def parse(self, response):
        row = Row("CafÃ©")
        yield {"row": row}


def test_an_audit_changes_nothing(server, tmp_path):
    replies = {name: page[0] for name, page in PAGES.items() if name != "not-a-charset"}
    urls, results = server.serve(replies), {}
    for name, settings in {"stock": {"ADDONS": {}}, "audit": {"CHARSET_AUDIT": True}}.items():
        feeds = {str(tmp_path / name): {"format": "xml", "item_classes": [Product]}}
        results[name] = crawl(Everything, {**settings, "FEEDS": feeds}, urls=urls)
    stock, audit = (sorted(result.items, key=repr) for result in results.values())
    assert audit == stock
    assert all(type(ours) is type(theirs) for ours, theirs in zip(audit, stock, strict=True))
    assert sorted((tmp_path / "audit").read_bytes().split()) == sorted(
        (tmp_path / "stock").read_bytes().split()
    )
    assert f"{len(urls)} strings would be repaired" in results["audit"].log
    (item,) = crawl(Rows, {"CHARSET_AUDIT": True}, urls=urls[:1]).items
    assert item["row"].name == "CafÃ©"


class Offers(Spider):
    def parse(self, response):
        yield {"offers": [{"name": " CafÃ©"}], "long": "x " * 500 + "thÃ© " + "y " * 500}
        yield {"a": "e\u0301", "b": "Caf\ufffd", "c": "???? ???", "fine": "thé"}


@pytest.mark.parametrize("audit", [True, False])
def test_changes_file(server, tmp_path, audit):
    (url,) = server.serve({"page": Reply(html(FRENCH).encode(), labelled("latin1"))})
    settings = {"CHARSET_AUDIT": audit, "CHARSET_CHANGES_FILE": str(tmp_path / "%(name)s.jsonl")}
    crawl(Offers, settings, urls=[url])
    first, *changes, last = lines(tmp_path / "test.jsonl")
    found = {line["field"]: line for line in changes}
    mode = "audit" if audit else "on"
    assert first["opened"] == {"mode": mode}
    assert last["closed"] == {
        "mode": mode,
        "pages": 1,
        "items": 2,
        "finish_reason": "finished",
        "added_field": "encoding_used",
    }
    assert set(first) > set(changes[0]) < set(last)
    assert (last["spider"], last["kinds"]) == ("test", [])
    assert {field: line["kinds"] for field, line in found.items()} == {
        None: ["decoded"],
        "offers[0].name": ["repaired", "trimmed"],
        "long": ["repaired", "trimmed"],
        "a": ["normalized"],
        "b": ["lost"],
        "c": ["suspect"],
    }
    assert found["offers[0].name"] == {
        "version": 1,
        "spider": "test",
        "url": url,
        "field": "offers[0].name",
        "kinds": ["repaired", "trimmed"],
        "before": " CafÃ©",
        "after": "Café",
        "explanation": "utf-8 read as windows-1252; trimmed",
    }
    assert ("crÃªpiÃ¨re" in found[None]["before"], "crêpière" in found[None]["after"]) == (
        True,
        True,
    )
    assert "x thé y" in found["long"]["after"]
    assert len(found["long"]["before"]) < 200


class Crowd(Spider):
    def parse(self, response):
        yield from ({"name": " padded "} for _ in range(300))
        yield from ({"name": "CafÃ©"} for _ in range(30))


def test_the_cap_keeps_room_for_repairs_and_counts_the_rest(server, tmp_path):
    settings = {"CHARSET_CHANGES_FILE": str(tmp_path / "changes"), "CHARSET_CHANGES_LIMIT": "50"}
    stats = crawl(Crowd, settings, urls=[server.url]).charset_stats
    _, *written, last = lines(tmp_path / "changes")
    assert len(written) == 30 + 50 // 5
    assert sum(line["kinds"] == ["repaired"] for line in written) == stats["changes/repaired"] == 30
    assert last["omitted"] == [
        {"host": "127.0.0.1", "kinds": ["trimmed"], "count": 330 - len(written)}
    ]
    assert stats["changes/trimmed"] == stats["strings/trimmed"] == 300


class Mending(Spider):
    def parse(self, response):
        text = response.css("p::text").get()
        yield {"name": text.encode("cp1252").decode() if self.mends else text}
        yield {"entity": response.css("b::text").get()}


def test_items_from_error_pages_check_nothing(server, tmp_path):
    urls = server.serve({"page": Reply(html("Forbidden").encode(), UTF8, status=403)})
    settings = {"CHARSET_AUDIT": True, "CHARSET_CHANGES_FILE": str(tmp_path / "changes")}
    result = crawl(Mending, {**settings, "HTTPERROR_ALLOW_ALL": True}, urls=urls, mends=False)
    row = report("changes", cwd=tmp_path)["test"]
    assert (row["verdict"], row["items"]) == ("not checked", 2)
    assert "the spider is not checked" in result.log


def test_a_workaround_for_an_apostrophe_is_flagged(server):
    urls = server.serve({"page": Reply(html("Men’s – £20").encode(), labelled("latin1"))})
    result = crawl(Mending, {"CHARSET_AUDIT": True}, urls=urls, mends=True)
    assert result.charset_stats["workarounds"] == 1


@pytest.mark.parametrize("mends", [True, False])
def test_a_workaround_is_flagged(server, tmp_path, mends):
    page = html("Française") + "<b>Fran&ccedil;ais</b> Français"
    urls = server.serve({"page": Reply(page.encode(), labelled("latin1"))})
    settings = {"CHARSET_AUDIT": True, "CHARSET_CHANGES_FILE": str(tmp_path / "changes")}
    result = crawl(Mending, settings, urls=urls, mends=mends)
    flagged = [line["field"] for line in lines(tmp_path / "changes") if line.get("workaround")]
    assert flagged == ["name"] * mends
    assert ("Remove the workaround, or set the dont_redecode" in result.log) == mends


def test_an_audit_does_not_count_what_decoding_would_prevent(server):
    replies = {"a": Reply(FRENCH.encode("cp1252"), UTF8), "b": Reply("Caf\ufffd".encode(), UTF8)}
    stats = crawl(Texts, {"CHARSET_AUDIT": True}, urls=server.serve(replies)).charset_stats
    assert (stats["changes/decoded"], stats["changes/lost"], stats["items/troubled"]) == (1, 1, 1)


class Feed(Spider):
    def parse(self, response):
        for text in response.css("p::text").getall():
            yield {"name": text.encode("cp1252").decode() if self.mends else text}


@pytest.mark.parametrize(
    ("mends", "codec", "label"), [(True, "utf-8", "latin1"), (False, "cp1252", "utf-8")]
)
def test_a_large_page_with_more_words_than_are_searched_for(server, mends, codec, label):
    page = "".join(f"<p>Très jolie crêpière{n}</p>" for n in range(300)) + "x " * 500_000
    urls = server.serve({"page": Reply(page.encode(codec), labelled(label))})
    stats = crawl(Feed, {"CHARSET_AUDIT": True}, urls=urls, mends=mends).stats
    assert (stats["charset/workarounds"], stats["charset/changes/lost"]) == (300 * mends, 0)


FORM = '<form action="/find"><input name="q"></form>'


def test_bodies_links_and_forms_that_would_change(server, tmp_path):
    page = html(FRENCH) + '<a href="/next?a=1&amp;b=2">'
    cases = {
        "wide": (Reply("a,b\n1,2".encode("utf-16"), "text/csv"), ["rewritten"]),
        "zipped": (Reply(gzip.compress(b"plain"), UTF8), ["decoded", "rewritten"]),
        "form": (Reply(FORM.encode(), labelled("cp-1251")), ["links"]),
        "query": (Reply(b'<a href="?q=&#1103;">', labelled("cp-1251")), ["links"]),
        "path": (
            Reply(f'{page}<a href="/thé">'.encode(), labelled("latin1")),
            ["decoded", "links"],
        ),
        "same-bytes": (Reply(f'{page}<a href="?é">'.encode(), labelled("latin1")), ["decoded"]),
        "no-links": (Reply(b"<p>plain", labelled("cp-1251")), []),
        "unlabelled": (Reply(FORM.encode()), []),
        "json": (Reply(b'{"a": "<form>"}', "application/json"), []),
    }
    for index, (name, codec, text) in enumerate(LEGACY):
        honest = html(f'{FORM}<a href="/{text}?{text}">{text}</a>').encode(codec)
        cases[f"honest{index}"] = (Reply(honest, labelled(name)), [])
    urls = server.serve({name: reply for name, (reply, _) in cases.items()})
    settings = {"CHARSET_AUDIT": True, "CHARSET_CHANGES_FILE": str(tmp_path / "changes")}
    crawl(Counting, settings, urls=urls)
    found = {name: [] for name in cases}
    for line in lines(tmp_path / "changes")[1:-1]:
        found[line["url"].rpartition("/")[2]] += line["kinds"]
    assert found == {name: kinds for name, (_, kinds) in cases.items()}
    assert report("changes", cwd=tmp_path)["test"]["verdict"] == "look first"


class Counting(Spider):
    def parse(self, response):
        yield {"size": len(response.body)}


class Killed(Spider):
    def parse(self, response):
        os._exit(9)


def test_every_crawl_of_a_shared_file_is_named(server, tmp_path):
    settings = {"CHARSET_AUDIT": True, "CHARSET_CHANGES_FILE": str(tmp_path / "changes")}
    fine, refused = server.serve({"fine": Reply(b"ok", UTF8), "refused": Reply(b"no", status=403)})
    log = crawl(Counting, settings, urls=[fine], name="unchanged").log
    assert all(words in log for words in ("cannot see", "encoding_used", "scrapy charset compare"))
    assert "not checked" in crawl(Counting, settings, urls=[refused], name="blocked").log
    with pytest.raises(AssertionError, match="Spider opened"):
        crawl(Killed, settings, urls=[fine], name="killed")
    rows = report("changes", cwd=tmp_path)
    assert {name: (row["verdict"], row["checked"]) for name, row in rows.items()} == {
        "blocked": ("not checked", "1 page, 0 items"),
        "killed": ("not checked", "unknown"),
        "unchanged": ("nothing changes", "1 page, 1 item"),
    }
    assert "killed" in rows["killed"]["reason"]


class Alerted(Spider):
    def requests(self):
        self.crawler.signals.connect(self.on_page, signals.page_troubled)
        self.crawler.signals.connect(self.on_item, signals.item_troubled)
        return super().requests()

    def on_page(self, request, decoded):
        if "binary" in decoded.problems:
            raise IgnoreRequest
        return get_retry_request(request, spider=self) if "truncated" in decoded.problems else None

    def on_item(self, item, response, problems):
        raise DropItem(f"{page_name(response)} has {' and '.join(problems)} text")

    def parse(self, response):
        yield {"text": response.text}


def test_signals_can_retry_and_drop(server):
    whole = Reply(RUSSIAN.encode(), UTF8)
    replies = {
        "cut": [Reply(RUSSIAN.encode()[:-2], UTF8), whole],
        "baked": Reply("Caf\ufffd ????".encode(), UTF8),
        "binary": Reply(bytes(range(256)), UTF8),
    }
    result = crawl(Alerted, urls=server.serve(replies), errors=True)
    assert [item["text"] for item in result.items] == [RUSSIAN]
    assert "Dropped: baked has lost and suspect text" in result.log


def test_counters_start_at_zero_and_a_misspelt_setting_is_named(server):
    result = crawl(PageSpider, {"CHARSET_AUDT": True}, urls=[server.url])
    assert result.stats["charset/errors"] == result.stats["charset/items/troubled"] == 0
    assert "CHARSET_AUDT is no setting of scrapy-charset. Did you mean CHARSET_AUDIT?" in result.log


class Garbled(Spider):
    def parse(self, response):
        yield {"id": 1, "name": "Þal", "text": "Yaðmurlu havada dýþarý çýkmayýn, þemsiye alýn"}
        yield {"id": 2, "name": "Þal"}
        yield {"id": 3, "name": "ËÉÎÝ"}
        yield {"id": 4, "name": "Caf\ufffd", "text": "We donâ??t"}
        yield {"id": 5, "name": "Caf\ufffd", "encoding_used": "mine"}


def test_evidence_is_shared_within_an_item_and_labels_tell_of_trouble(server):
    urls = server.serve({"page": Reply(b"ok", UTF8)})
    items = {item["id"]: item for item in crawl(Garbled, urls=urls).items}
    assert [items[n]["name"] for n in (1, 2)] == ["Şal", "Þal"]
    assert items[4]["encoding_used"] == "utf-8 (replacement chars, suspect text)"
    assert (items[1]["encoding_used"], items[5]["encoding_used"]) == ("utf-8", "mine")
    stated = crawl(Garbled, {"CHARSET_REPAIR_FROM": '{"127.0.0.1": "gb2312"}'}, urls=urls).items
    assert {item["id"]: item["name"] for item in stated}[3] == "松屋"


class Selecting(PageSpider):
    def parse(self, response):
        (page,) = super().parse(response)
        if page["page"] == "json":
            yield {**page, "found": response.json()["name"].encode()}
        else:
            link = response.xpath("//a[text()='Crème brûlée']/@href").get()
            yield {**page, "found": f"{link} {response.css('b::text').get()}".encode()}


def test_repairing_a_page_leaves_what_is_no_text(server):
    kept = {
        "range": r"<script>/[\u0080-\u00FF]/.test(name)</script>",
        "link": json.dumps(misread("http://example.com/thé")).replace("/", r"\/"),
        "forbidden": f"<b>{misread('Crème brûlée' + chr(0xFFFF))}</b>",
    }
    replies = {
        name: Reply(html(f"{part}<i>{misread(FRENCH)}</i>").encode(), UTF8)
        for name, part in kept.items()
    }
    pages = crawl(PageSpider, {"CHARSET_REPAIR_PAGES": True}, urls=server.serve(replies)).pages
    for name, part in kept.items():
        assert pages[name]["text"].decode() == html(f"{part}<i>{FRENCH}</i>")


def test_pages_can_be_repaired_before_the_spider_sees_them(server):
    link = misread("/thé")
    page = html(f'<a href="{link}">{misread("Crème brûlée")}</a><b>caf&Atilde;&copy; &lt;</b>')
    replies = {
        "html": Reply(page.encode(), UTF8),
        "json": Reply(json.dumps({"name": misread('Crème "brûlée"')}).encode(), "application/json"),
    }
    pages = crawl(Selecting, {"CHARSET_REPAIR_PAGES": True}, urls=server.serve(replies)).pages
    assert pages["html"]["found"].decode() == f"{link} café <"
    assert pages["json"]["found"].decode() == 'Crème "brûlée"'
    assert [pages[name]["original"] for name in replies] == [r.body for r in replies.values()]
    assert pages["html"]["flags"] == ["charset-repaired"]
