"""`tox -e neighbours`: scrapy-poet, scrapy-zyte-api's provider and zyte-common-items."""

import base64
import json

import attrs
import scrapy
from itemadapter import ItemAdapter
from scrapy_poet import DummyResponse
from web_poet import AnyResponse, HttpClient, WebPage
from zyte_common_items import Product, ZyteItemAdapter

from ..crawling import Spider, crawl
from ..samples import RUSSIAN, html, labelled
from ..server import Reply
from ..test_compare import compare, make_project, verdicts

POET = {"ADDONS": {"scrapy_charset.Addon": 100, "scrapy_poet.Addon": 300}, "CHARSET_REPAIR": False}
BODY = html(RUSSIAN).encode("cp1251")


@attrs.define
class Page(WebPage):
    client: HttpClient

    async def to_item(self):
        more = await self.client.get(str(self.url) + "?more")
        return {"text": self.css("p::text").get(), "more": more.text, "bytes": bytes(more.body)}


class PageObjects(Spider):
    def requests(self):
        yield from (scrapy.Request(url, self.parse_page) for url in self.urls)

    async def parse_page(self, response, page: Page):
        yield await page.to_item()


def test_page_objects_and_their_own_requests(server):
    labels = [labelled("utf-8"), labelled("latin1"), "text/html", None, labelled("win-1251")]
    urls = server.serve({f"page{n}": Reply(BODY, label) for n, label in enumerate(labels)})
    items = crawl(PageObjects, POET, urls=urls).items
    assert all(item.pop("encoding_used").startswith("windows-1251") for item in items)
    assert items == [{"text": RUSSIAN, "more": html(RUSSIAN), "bytes": BODY}] * len(labels)


class Provided(Spider):
    def requests(self):
        yield scrapy.Request(self.urls[0], self.parse_page)

    def parse_page(self, response: DummyResponse, page: AnyResponse):
        yield {"text": page.css("p::text").get()}


def zyte_api(server):
    """Serves one page as the API does, and returns the settings that lead to it."""
    answer = {
        "url": server.url + "/page",
        "statusCode": 200,
        "httpResponseBody": base64.b64encode(BODY).decode(),
        "httpResponseHeaders": [{"name": "Content-Type", "value": labelled("utf-8")}],
    }
    server.serve({"extract": Reply(json.dumps(answer).encode(), "application/json")})
    return {
        **POET,
        "ADDONS": {**POET["ADDONS"], "scrapy_zyte_api.Addon": 500},
        "ZYTE_API_KEY": "test",
        "ZYTE_API_URL": server.url + "/",
    }


def test_zyte_api_provider(server):
    items = crawl(Provided, zyte_api(server), urls=[server.url + "/page"]).items
    assert items == [{"text": RUSSIAN, "encoding_used": "windows-1251 (detected)"}]


COMPARED = """
from tests.separate import check_poet

class Direct(compared.Base):
    name = "direct"

class Injected(compared.Base):
    name = "injected"
    parse = check_poet.PageObjects.parse_page
"""


def test_compare_asks_the_api_once_for_each_page(server, tmp_path):
    settings = zyte_api(server)
    del settings["ADDONS"]["scrapy_charset.Addon"]
    make_project(tmp_path, COMPARED, **settings)
    run = compare("--all", "--json", "-a", f"site={server.url}", cwd=tmp_path)
    assert verdicts(run) == {"direct": "fixes text", "injected": "fixes text"}, run.stdout
    assert server.paths == ["/extract"] * 3  # the page object has a request of its own


def test_compare_neither_reads_nor_writes_the_cache_of_page_inputs(server, tmp_path):
    server.serve({"honest": Reply(BODY, labelled("latin1"))})
    settings = {"ADDONS": {"scrapy_poet.Addon": 300}, "SCRAPY_POET_CACHE": "inputs"}
    make_project(tmp_path, COMPARED, CHARSET_REPAIR=False, **settings)
    run = compare("injected", "--json", "-a", f"site={server.url}", cwd=tmp_path)
    assert (verdicts(run), [*tmp_path.rglob("inputs")]) == ({"injected": "fixes text"}, [])


class Products(Spider):
    def parse(self, response):
        ItemAdapter.ADAPTER_CLASSES.appendleft(ZyteItemAdapter)
        for probability in (0.5, 0.95):
            fields = {"url": response.url, "name": "CafÃ©", "slogan": "crÃ¨me"}
            product = Product.from_dict({**fields, "metadata": {"probability": probability}})
            yield product
            assert ItemAdapter(product)["slogan"] == "crÃ¨me"


def test_thresholds_by_class_and_unknown_fields(server, tmp_path):
    settings = {
        "ITEM_PIPELINES": {"zyte_common_items.pipelines.DropLowProbabilityItemPipeline": 500},
        "ITEM_PROBABILITY_THRESHOLDS": {Product: 0.9},
        "FEEDS": {str(tmp_path / "out"): {"format": "json"}},
    }
    crawl(Products, settings, urls=[server.url])
    (row,) = json.loads((tmp_path / "out").read_bytes())
    assert (row["name"], row["slogan"], row["metadata"]["probability"]) == ("Café", "crème", 0.95)
    assert row["encoding_used"] == "utf-8 (detected)"


def test_conversion_to_the_old_schema(server):
    settings = {"ITEM_PIPELINES": {"zyte_common_items.pipelines.AEPipeline": 500}}
    items = crawl(Products, settings, urls=[server.url]).items
    assert [(type(item).__name__, item.name) for item in items] == [("AEProduct", "Café")] * 2
