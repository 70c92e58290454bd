"""Every use of Scrapy's private names, and what differs between its versions.

`tests/test_compat.py` pins each one.
"""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

import scrapy.crawler
from scrapy import Item
from scrapy.crawler import Crawler
from scrapy.http import TextResponse
from scrapy.settings import Settings
from scrapy.statscollectors import StatsCollector
from twisted.internet.defer import Deferred, succeed
from w3lib.encoding import resolve_encoding

from .language.whatwg import is_panic

UNREADABLE = "unreadable"


def explicit_encoding(response: TextResponse) -> str | None:
    """The `encoding=` that the response was built with."""
    return response._encoding


def labelled_encoding(response: TextResponse) -> str | None:
    """The encoding that Scrapy takes from the BOM, header or meta. Never runs its slow guess."""
    try:
        return (
            response._bom_encoding()
            or response._headers_encoding()
            or response._body_declared_encoding()
        )
    except BaseException as error:  # w3lib 2.6 panics on a body that ends in "<meta"
        if not is_panic(error):
            raise
        return UNREADABLE


def is_unread(response: TextResponse) -> bool:
    """Has nobody asked for the text yet, so that nothing derived from it is cached?"""
    return response._cached_ubody is None


def set_reading(response: TextResponse, encoding: str, text: str) -> None:
    """Label an unread response, and spare Scrapy decoding it a second time."""
    response._encoding = encoding
    response._cached_ubody = text


def item_values(item: Item) -> dict[str, Any]:
    return item._values


def set_item_values(item: Item, values: dict[str, Any]) -> None:
    item._values = values


def fast_counter(stats: StatsCollector) -> Callable[[str, int], None]:
    """`inc_value`, without the deprecation checks that make it a third of our time on a page."""
    attributes = getattr(stats, "__dict__", {})
    is_stock = getattr(type(stats), "inc_value", None) is StatsCollector.inc_value
    if not is_stock or "inc_value" in attributes or "_stats" not in attributes:
        return stats.inc_value

    def inc_value(key: str, count: int) -> None:
        values = attributes["_stats"]  # `set_stats` swaps it for another
        values[key] = values.get(key, 0) + count

    return inc_value


def spider_middlewares(crawler: Crawler) -> tuple[Any, ...]:
    assert crawler.engine
    return crawler.engine.scraper.spidermw.middlewares


def add_last_spider_middleware(crawler: Crawler, middleware: object) -> None:
    """Add an output-only spider middleware at the engine's end of a crawl that is starting."""
    assert crawler.engine
    manager = crawler.engine.scraper.spidermw
    manager._add_middleware(middleware)
    manager.middlewares = (middleware, *manager.middlewares)
    for hook in ("process_spider_output", "process_spider_exception"):
        manager.methods[hook].rotate(-1)


def parse_command_with_pipelines(crawler: Crawler) -> Any:
    """The running `scrapy parse --pipelines`, which replaces the spider's start method."""
    for name in ("start", "start_requests"):
        method = getattr(crawler.spidercls, name, None)
        if method and method.__module__ == "scrapy.commands.parse":
            closure = inspect.getclosurevars(method).nonlocals
            return closure["self"] if closure["opts"].pipelines else None
    return None


def build_storage(cls: Any, crawler: Crawler, uri: str) -> Any:
    """`build_from_crawler`, which Scrapy 2.11 lacks."""
    if hasattr(cls, "from_crawler"):
        return cls.from_crawler(crawler, uri, feed_options={})
    return cls(uri, feed_options={})


def crawler_process(settings: Settings) -> Any:
    """The one that `scrapy crawl` would use."""
    asynchronous = getattr(scrapy.crawler, "AsyncCrawlerProcess", None)
    is_asyncio = "asyncio" in str(settings["TWISTED_REACTOR"])
    is_forced = settings.getbool("FORCE_CRAWLER_PROCESS")
    has_reactor = settings.getbool("TWISTED_REACTOR_ENABLED", True)
    if asynchronous and ((is_asyncio and not is_forced) or not has_reactor):
        return asynchronous(settings)
    return scrapy.crawler.CrawlerProcess(settings)


def crawl_to_the_end(process: Any, crawler: Crawler, arguments: dict[str, str]) -> None:
    """Raises what kept the crawl from starting, which Scrapy would only log."""
    failures: list[Any] = []
    crawl = process.crawl(crawler, **arguments)
    if isinstance(crawl, Deferred):
        crawl.addErrback(failures.append)
    process.start()
    if failures:
        failures[0].raiseException()
    if not isinstance(crawl, Deferred) and crawl.done() and not crawl.cancelled():
        crawl.result()


def silence_mail() -> None:
    """For the rest of this process, `MailSender` sends nothing."""
    with suppress(ImportError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # newer Scrapy deprecates the module
        import_module("scrapy.mail").MailSender.send = lambda *args, **kwargs: succeed(None)


@cache
def w3lib_decodes_like_a_browser() -> bool:
    """From 2.6, w3lib uses the WHATWG decoders and no others. Before, Python's codecs."""
    return resolve_encoding("cp437") is None


@cache
def json_falls_back_on_text() -> bool:
    """Does `response.json()` try `.text` when the bytes are not UTF-8?"""
    try:
        TextResponse("data:,", body=b'"\xe9"', encoding="cp1252").json()
    except UnicodeDecodeError:
        return False
    return True
