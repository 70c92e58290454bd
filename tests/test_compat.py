"""Pins the private names in `compat.py`, and crawls on a Scrapy from which they are gone."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import scrapy
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse
from scrapy.statscollectors import MemoryStatsCollector

from scrapy_charset import CharsetPipeline, compat
from scrapy_charset.response.content_type import labelled_encoding

from .crawling import BASE_SETTINGS, BEFORE_2_20, ROOT, SINCE_2_20
from .shop import PRODUCTS, products


def response(body=b"\xe9", content_type="text/html; charset=koi8-r", **options):
    return HtmlResponse("data:,", body=body, headers={"Content-Type": content_type}, **options)


def test_explicit_and_labelled_encodings():
    assert compat.explicit_encoding(response()) is None
    assert compat.explicit_encoding(response(encoding="gbk")) == "gbk"
    assert labelled_encoding(response(encoding="gbk")) == "koi8-r"
    assert labelled_encoding(response(b"\xef\xbb\xbfa")) == "utf-8"
    assert labelled_encoding(response(b"<meta charset=cp1251>", "text/html")) == "cp1251"


def test_setting_a_reading():
    page = response()
    assert compat.set_reading(page, "cp1252", "primed")
    assert not compat.set_reading(page, "gbk", "too late")
    assert (page.encoding, page.text, page.replace().text) == ("cp1252", "primed", "é")


@SINCE_2_20
@pytest.mark.parametrize("name", ["base_url", "meta_refresh"])
def test_navigation_is_cached_under_its_name(name):
    page = response()
    getattr(page, name)
    assert not compat.set_reading(page, "cp1252", "too late")


def test_item_values():
    class Product(scrapy.Item):
        name = scrapy.Field()

    item = Product(name="a")
    assert compat.item_values(item) == {"name": "a"}
    assert type(compat.item_values(item)) is dict
    compat.set_item_values(item, {"name": "b"})
    assert item["name"] == "b"


def test_the_fast_counter_follows_the_stats_and_spares_no_collector_its_own_method():
    class Doubling(MemoryStatsCollector):
        def inc_value(self, key, count=1):
            super().inc_value(key, 2 * count)

    for cls, expected in [(MemoryStatsCollector, 6), (Doubling, 7)]:
        stats = cls(Crawler(scrapy.Spider))
        count = compat.fast_counter(stats)
        stats.set_stats({"pages": 5})
        count("pages", 1)
        assert stats.get_value("pages") == expected
        assert (count == stats.inc_value) == (cls is Doubling or not BEFORE_2_20)


def test_w3lib_probe_matches_its_behaviour():
    text = response(b"\xad\xa2", "text/html; charset=euc-jp").text
    assert compat.w3lib_decodes_like_a_browser() == (text == "②")


def test_the_pipeline_opens_without_an_engine():
    crawler = Crawler(scrapy.Spider)
    crawler.stats = MemoryStatsCollector(crawler)
    pipeline = CharsetPipeline.from_crawler(crawler)
    pipeline.open_spider()
    assert pipeline.process_item({"a": " b "}) == {"a": "b", "encoding_used": None}


SPIDER = """
import scrapy
from shop.spiders.shop import ShopSpider as _Shop


class Product(scrapy.Item):
    sku, name, price = scrapy.Field(), scrapy.Field(), scrapy.Field()


class Classic(_Shop):
    def parse_product(self, response):
        for found in super().parse_product(response):
            yield (item := Product(sku=found.sku, name=found.name, price=found.price))
            assert dict(item) == {"sku": found.sku, "name": found.name, "price": found.price}


del _Shop
"""


def crawl_on_edited_scrapy(folder, edits, **settings):
    """The example shop, on a copy of Scrapy in whose source each pattern is replaced."""
    copy = shutil.copytree(
        Path(scrapy.__file__).parent, folder / "scrapy", ignore=shutil.ignore_patterns("*.pyc")
    )
    for pattern, replacement in edits.items():
        sources = {path: path.read_text(encoding="utf-8") for path in copy.rglob("*.py")}
        edited = {path: re.sub(pattern, replacement, text) for path, text in sources.items()}
        assert edited != sources, pattern
        for path, text in edited.items():
            path.write_text(text, encoding="utf-8")
    (folder / "classic.py").write_text(SPIDER)
    (folder / "options.py").write_text(f"globals().update({BASE_SETTINGS | settings!r})")
    paths = os.pathsep.join(map(str, (folder, ROOT, ROOT / "example_project")))
    run = subprocess.run(
        [sys.executable, "-m", "scrapy", "runspider", "classic.py", "-O", "items.json"],
        env={**os.environ, "PYTHONPATH": paths, "SCRAPY_SETTINGS_MODULE": "options"},
        cwd=folder,
        capture_output=True,
        timeout=120,
        check=True,
    )
    log = run.stderr.decode(errors="replace")
    assert "] ERROR" not in log, log
    gone = re.findall(r"WARNING: Scrapy \S+ has no (\S+?),? ", log)
    return products(json.loads((folder / "items.json").read_bytes())), sorted(gone)


@pytest.mark.parametrize(
    ("names", "gone"),
    [
        (
            ["_cached_ubody", "_values", "_stats", "_bom_encoding", "_add_middleware", "itemproc"],
            [
                *("Item._values", *["MemoryStatsCollector._stats"] * BEFORE_2_20),
                *("TextResponse._cached_ubody", "scraper.itemproc.middlewares"),
            ],
        ),
        (["_encoding"], ["TextResponse._encoding"]),
        (["_cached_selector"], ["TextResponse._cached_selector"]),
    ],
)
def test_a_private_name_that_is_gone_is_said_once(tmp_path, names, gone):
    edits = {rf"(?<=[.\" ]){name}\b": f"{name}_renamed" for name in names}
    assert crawl_on_edited_scrapy(tmp_path, edits) == (PRODUCTS, gone)


def test_a_feed_is_written_without_the_table_of_feeds(tmp_path):
    edit = {r"self\.feeds\b": "self.renamed"}
    assert crawl_on_edited_scrapy(tmp_path, edit) == (PRODUCTS, ["FeedExporter.feeds"])


def test_headers_need_not_be_in_title_case(tmp_path):
    edit = {r"key\.title\(\)|(?<=key = self\._tobytes\()key(?=\))": "key.lower()"}
    assert crawl_on_edited_scrapy(tmp_path, edit) == (PRODUCTS, [])


def test_without_the_addon_or_the_hook_items_are_still_cleaned(tmp_path):
    found, gone = crawl_on_edited_scrapy(
        tmp_path,
        {"_add_middleware": "_renamed"},
        ADDONS={},
        DOWNLOADER_MIDDLEWARES={"scrapy_charset.CharsetMiddleware": 585},
        ITEM_PIPELINES={"scrapy_charset.CharsetPipeline": 0},
    )
    assert gone == ["_add_middleware"]
    assert {sku: row[:2] for sku, row in found.items()} == {s: r[:2] for s, r in PRODUCTS.items()}
