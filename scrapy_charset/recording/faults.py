"""A fault in the plugin must not cost the user a response or an item."""

from __future__ import annotations

import logging
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from ..language.whatwg import is_panic
from ..printable import printable
from .stats import count

logger = logging.getLogger(__name__)

_MOST_WAITING = 200


def is_fault(error: BaseException) -> bool:
    """A native library's panic is one, and would hang the crawl. Ctrl-C is not."""
    return isinstance(error, Exception) or is_panic(error)


def report_fault(
    crawler: Crawler, what: str, url: str | None, error: BaseException | None = None
) -> None:
    """Log and count *error*, or the exception being handled."""
    count(crawler, "errors")
    logger.error(
        "scrapy-charset failed, and passed on the %s from %s unchanged",
        what,
        printable(url or "an unknown URL"),
        exc_info=error or True,
        extra={"spider": crawler.spider},
    )


class ItemFaults:
    """A pipeline is not told an item's URL, so its faults wait for the signal that brings it."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._waiting: dict[int, tuple[Any, BaseException]] = {}

    def add(self, item: Any, error: BaseException) -> None:
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            self._crawler.signals.connect(self._report, signal)
        self._crawler.signals.connect(self._flush, signals.spider_closed)
        if len(self._waiting) >= _MOST_WAITING or id(item) in self._waiting:
            self._flush()
        self._waiting[id(item)] = (item, error)  # holding the item keeps its id unique

    def _report(self, item: Any, response: Any) -> None:
        if waiting := self._waiting.pop(id(item), None):
            report_fault(self._crawler, "item", getattr(response, "url", None), waiting[1])

    def _flush(self) -> None:
        """Report the faults of items that a later pipeline swapped for others."""
        while self._waiting:
            report_fault(self._crawler, "item", None, self._waiting.popitem()[1][1])
