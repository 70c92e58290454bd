"""A fault in the plugin must not cost the user a response or an item."""

from __future__ import annotations

import logging

from scrapy.crawler import Crawler
from scrapy.http import Response

from ..language.whatwg import is_panic
from ..printable import printable
from .stats import count

logger = logging.getLogger(__name__)


def is_fault(error: BaseException) -> bool:
    """A native library's panic is one, and would hang the crawl. Ctrl-C is not."""
    return isinstance(error, Exception) or is_panic(error)


def report_fault(crawler: Crawler, what: str, response: Response | None) -> None:
    """Log and count the exception being handled."""
    count(crawler, "errors")
    logger.exception(
        "scrapy-charset failed, and passed on the %s from %s unchanged",
        what,
        printable(response.url) if response else "an unknown URL",
        extra={"spider": crawler.spider},
    )
