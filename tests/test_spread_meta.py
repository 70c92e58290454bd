"""Callbacks that spread `response.meta` into an item, as advertools does."""

import pytest
import scrapy
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

from scrapy_charset import CharsetMiddleware, CharsetPipeline

from .crawling import BASE_SETTINGS, Spider, crawl, page_name, scrapy_command
from .samples import RUSSIAN, html, labelled
from .server import Reply

WARNING = "run again without it"
PAGES = {str(n): Reply(html(RUSSIAN).encode("cp1251"), labelled("utf-8")) for n in range(40)}
BY_HAND = {
    "ADDONS": {},
    "DOWNLOADER_MIDDLEWARES": {CharsetMiddleware: 585},
    "ITEM_PIPELINES": {CharsetPipeline: 0},
}


class Row(scrapy.Item):
    page = scrapy.Field()


class Spreading(Spider):
    method = "GET"

    def requests(self):
        for url in self.urls:
            yield scrapy.Request(url, getattr(self, self.way), method=self.method)

    def twice(self, response):
        yield dict(page=page_name(response), charset="its own", **response.meta)

    async def awaited(self, response):
        return list(self.twice(response))

    def undeclared(self, response):
        scrapys = ("download_", "depth", "_", "is_")
        own = {key: value for key, value in response.meta.items() if not key.startswith(scrapys)}
        return Row(page=page_name(response), **own)

    def merging(self, response):
        self.first = getattr(self, "first", dict(response.meta))
        response.meta.update(self.first)
        return self.twice(response)


@pytest.mark.parametrize(("way", "settings"), [("twice", {}), ("awaited", {}), ("twice", BY_HAND)])
def test_no_page_is_lost(server, way, settings):
    result = crawl(Spreading, settings, urls=server.serve(PAGES), way=way)
    assert sorted(item["page"] for item in result.items) == sorted(PAGES)
    assert {item["encoding_used"] for item in result.items} == {"windows-1251 (detected)"}
    assert (result.log.count(WARNING), len(server.received)) == (1, len(PAGES))


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_requests_that_share_a_url_and_a_limit_on_pages(server, method):
    urls = server.serve(PAGES)[:1] * 4
    settings = {"CLOSESPIDER_PAGECOUNT": 4, "DUPEFILTER_CLASS": "scrapy.dupefilters.BaseDupeFilter"}
    result = crawl(Spreading, settings, urls=urls, way="twice", method=method)
    assert (len(result.items), len(server.received)) == (4, 4)


class Paging(Spider):
    name = "paging"

    def requests(self):
        yield scrapy.Request(self.urls[0])

    def parse(self, response):
        yield dict(charset="its own", **response.meta)
        yield response.request.replace(url=response.urljoin("1"))


def test_what_a_second_run_asks_for_is_filtered_and_counted_as_ever(server):
    result = crawl(Paging, urls=server.serve(PAGES))
    assert (server.paths, [item["depth"] for item in result.items]) == (["/0", "/1"], [0, 1])


def test_the_setting_adds_no_key(server):
    result = crawl(Spreading, {"CHARSET_META": False}, urls=server.serve(PAGES), way="undeclared")
    assert [item["encoding_used"] for item in result.items] == ["windows-1251 (detected)"] * 40


@pytest.mark.parametrize("way", ["undeclared", "merging"])
def test_the_error_stands(server, way):
    result = crawl(Spreading, urls=server.serve(PAGES)[:1], way=way, errors=True)
    assert (len(server.received), result.log.count("Spider error processing")) == (1, 1)


class Ruled(Spider, CrawlSpider):
    rules = (
        Rule(LinkExtractor("/spread"), "spreading", follow=True),
        Rule(LinkExtractor("/read"), "reading"),
    )

    def spreading(self, response):
        yield {"seen": dict(charset="its own", **response.meta)["charset"]}

    def reading(self, response):
        yield {"seen": response.meta["charset"]["encoding"]}


def test_other_callbacks_still_get_the_key(server):
    bodies = {"start": b'<a href="spread">', "spread": b'<a href="read">', "read": b"end"}
    urls = server.serve({name: Reply(body, labelled("utf-8")) for name, body in bodies.items()})
    assert [item["seen"] for item in crawl(Ruled, urls=urls[:1]).items] == ["its own", "utf-8"]


def test_scrapy_parse_shows_the_error_and_starts_no_crawl(server, tmp_path):
    urls = server.serve(PAGES)
    settings = {**BASE_SETTINGS, "SPIDER_MODULES": [__name__]}
    (tmp_path / "settings.py").write_text(f"globals().update({settings!r})")
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = settings\n")
    run = scrapy_command("parse", "--spider", "paging", "-c", "parse", urls[0], cwd=tmp_path)
    assert (b"multiple values" in run.stderr, server.paths) == (True, ["/0"])
