"""Every use of Scrapy's private names, and what differs between its versions.

Where a private name is gone, the log says so once and the crawl goes on without it.
`tests/test_compat.py` pins each name, and crawls on a Scrapy that lacks it.
"""

from __future__ import annotations

import inspect
import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from operator import attrgetter
from typing import Any

import scrapy.crawler
import scrapy.utils.misc
from scrapy import Item
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter
from scrapy.http import Headers, HtmlResponse, Response, TextResponse
from scrapy.settings import Settings
from scrapy.statscollectors import StatsCollector
from twisted.internet.defer import Deferred, succeed
from w3lib.encoding import resolve_encoding

logger = logging.getLogger(__name__)

# From Scrapy 2.20 a response reads these from its bytes, unless somebody sets them.
_NAVIGATION = ("base_url", "meta_refresh")


@cache
def _say_gone(name: str, outcome: str = "carries on by a slower way") -> None:
    logger.warning("Scrapy %s has no %s, so scrapy-charset %s", scrapy.__version__, name, outcome)


def _has(sample: object, name: str) -> bool:
    """Asked beforehand, since assigning to a name that is gone would do nothing, and not fail."""
    if not hasattr(sample, name):
        _say_gone(f"{type(sample).__name__}.{name}")
    return hasattr(sample, name)


@cache
def _responses_have(name: str) -> bool:
    return _has(TextResponse("data:,"), name)


@cache
def _readings_can_be_set() -> bool:
    return all(map(_responses_have, ("_encoding", "_cached_ubody", "_cached_selector")))


@cache
def _caches() -> tuple[Callable[[TextResponse], object], object]:
    """A getter for all that a response derives from its body, and what it gives before that."""
    blank = TextResponse("data:,", encoding="utf-8")  # or Scrapy 2.11 would read it, to guess one
    newer = (f"_{name}" for name in _NAVIGATION if hasattr(blank, f"_{name}"))
    get = attrgetter("_cached_ubody", "_cached_selector", *newer)
    return get, get(blank)


def _is_unread(response: TextResponse) -> bool:
    get, empty = _caches()
    return get(response) == empty


def body_in_memory(response: Response) -> bytes:
    """From Scrapy 2.20, the `body_file` meta key gives a response that has none."""
    return getattr(response, "body", b"")


def explicit_encoding(response: TextResponse) -> str | None:
    """The `encoding=` that the response was built with."""
    return response._encoding if _responses_have("_encoding") else response.encoding


def set_reading(response: TextResponse, encoding: str, text: str) -> bool:
    """Label a response, and spare Scrapy decoding it a second time.

    Returns False, and does nothing, if something derived from another text may be cached.
    """
    if not _readings_can_be_set() or not (_is_unread(response) or response.text == text):
        return False
    response._encoding = encoding
    response._cached_ubody = text
    return True


def chosen_navigation(response: TextResponse) -> dict[str, Any]:
    """What a download handler or middleware has set in place of what the body says."""
    if not hasattr(TextResponse, "base_url") or (_readings_can_be_set() and _is_unread(response)):
        return {}
    own = TextResponse(response.url, body=response.body, encoding=response.encoding)
    values = ((name, getattr(response, name)) for name in _NAVIGATION)
    return {name: value for name, value in values if value != getattr(own, name)}


def header_values(headers: Headers, lower_case_name: bytes) -> Sequence[bytes]:
    """`getlist`, which would cost a fifth of our time on an honest page."""
    for name in headers:
        if name.lower() == lower_case_name:
            values: list[bytes] = dict.__getitem__(headers, name)
            return values
    return ()


@cache
def _items_have_values() -> bool:
    return _has(Item(), "_values")


def item_values(item: Item) -> Mapping[str, Any]:
    return item._values if _items_have_values() else item


def set_item_values(item: Item, values: dict[str, Any]) -> None:
    """*item* is a shallow copy, and the item that it was copied from stays as it is."""
    if _items_have_values():
        item._values = values
        return
    attributes = vars(item)
    attributes.update({name: dict(old) for name, old in attributes.items() if type(old) is dict})
    for key in item.keys() - values.keys():
        del item[key]
    for key, value in values.items():
        if key not in item or item[key] is not value:
            item[key] = value


def fast_counter(stats: StatsCollector) -> Callable[[str, int], None]:
    """`inc_value`, without the checks that make it a third of our time on a page before 2.20."""
    attributes = getattr(stats, "__dict__", {})
    is_stock = getattr(type(stats), "inc_value", None) is StatsCollector.inc_value
    if not is_stock or "inc_value" in attributes:
        return stats.inc_value
    if "_stats" not in attributes:
        _say_gone(f"{type(stats).__name__}._stats")
        return stats.inc_value

    def inc_value(key: str, count: int) -> None:
        values = attributes["_stats"]  # `set_stats` swaps it for another
        values[key] = values.get(key, 0) + count

    return inc_value


def running_engine(crawler: Crawler) -> Any:
    """None before the crawl starts, when Scrapy from 2.18 on would raise."""
    try:
        return crawler.engine
    except RuntimeError:
        return None


def pause_while_scraping(crawler: Crawler) -> None:
    """Send no scheduled request while a callback is at work, or a pipeline on one of its items.

    A limit on the size of active responses will not do: from 2.20 it counts all that are alive.
    """
    engine = running_engine(crawler)
    slot, is_full = engine.scraper.slot, engine.downloader.needs_backout
    engine.downloader.needs_backout = lambda: bool(slot.queue or slot.active or is_full())


def item_pipelines(crawler: Crawler) -> Sequence[object]:
    try:
        return tuple(running_engine(crawler).scraper.itemproc.middlewares)
    except AttributeError:
        _say_gone("scraper.itemproc.middlewares", "finds the fields of media pipelines by settings")
        return ()


def add_last_spider_middleware(crawler: Crawler, middleware: object) -> None:
    """Add a spider middleware with no input hook at the engine's end of a starting crawl."""
    try:
        manager = running_engine(crawler).scraper.spidermw
        add, installed, methods = manager._add_middleware, manager.middlewares, manager.methods
    except AttributeError as error:
        outcome = "cannot tell which page an item is from. List scrapy_charset.Addon in ADDONS"
        _say_gone(f"{error.name} for spider middlewares", outcome)
        return
    add(middleware)
    manager.middlewares = (middleware, *installed)
    for hook in ("process_spider_output", "process_spider_exception"):
        methods[hook].rotate(-1)


def parse_command_with_pipelines(crawler: Crawler) -> Any:
    """The running `scrapy parse --pipelines`, which replaces the spider's start method."""
    for name in ("start", "start_requests"):
        method = getattr(crawler.spidercls, name, None)
        if method and method.__module__ == "scrapy.commands.parse":
            closure = inspect.getclosurevars(method).nonlocals
            if "opts" in closure and hasattr(closure.get("self"), "run_callback"):
                return closure["self"] if closure["opts"].pipelines else None
            _say_gone("run_callback in `parse`", "cannot show cleaned items there")
    return None


def build_storage(cls: Any, crawler: Crawler, uri: str) -> Any:
    """A feed storage, with the options that a feed of JSON lines would give it."""
    options: dict[str, Any] = {"format": "jsonlines"}
    if "FEED_MODE" in crawler.settings:  # from 2.20. A storage's own mode suits our lines
        options["mode"] = None
    try:
        from scrapy.utils.conf import feed_complete_default_values_from_settings as complete
    except ImportError:
        _say_gone("feed_complete_default_values_from_settings", "gives storages only the format")
    else:
        options = complete(options, crawler.settings)
    return build(cls, crawler, uri, feed_options=options)


def build(cls: Any, crawler: Crawler, /, *arguments: Any, **options: Any) -> Any:
    misc: Any = scrapy.utils.misc
    if hasattr(misc, "build_from_crawler"):
        return misc.build_from_crawler(cls, crawler, *arguments, **options)
    return misc.create_instance(cls, None, crawler, *arguments, **options)  # Scrapy 2.11


def feeds_and_exporters(crawler: Crawler) -> list[tuple[list[dict[str, Any]], dict[str, Any]]]:
    """The options of the crawl's feeds, and by format, the classes to be built as items come."""
    try:
        extensions = crawler.extensions.middlewares if crawler.extensions else ()
        exporting = (found for found in extensions if isinstance(found, FeedExporter))
        return [([*found.feeds.values()], found.exporters) for found in exporting]
    except AttributeError:
        _say_gone("FeedExporter.feeds", "cannot keep rows that a feed's encoding does not hold")
        return []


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
def encoding_of_unlabelled_ascii() -> str:
    """In which such a page sends its forms: windows-1252, and from Scrapy 2.20 UTF-8."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Scrapy's own, about its use of w3lib
        return HtmlResponse("data:,", body=b"<p>").encoding


@cache
def json_falls_back_on_text() -> bool:
    """Does `response.json()` try `.text` when the bytes are not UTF-8?"""
    try:
        TextResponse("data:,", body=b'"\xe9"', encoding="cp1252").json()
    except UnicodeDecodeError:
        return False
    return True
