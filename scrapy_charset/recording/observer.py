"""All that a crawl notes of its pages and items: stats, log lines and files."""

from __future__ import annotations

from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from .. import compat
from ..config import Config
from ..items.walk import Walk
from ..response.plan import Plan
from . import stats
from .changelog import ChangeLog
from .pages import PageLog


class Observer:
    """Is told of each page and item before the plugin changes it, and changes nothing itself."""

    def __init__(self, crawler: Crawler, config: Config) -> None:
        self._crawler, self._config = crawler, config
        stats.start_at_zero(crawler)
        assert crawler.stats is not None
        self._count = compat.fast_counter(crawler.stats)
        self._pages = PageLog(crawler, config)
        self._changes = ChangeLog(crawler, config) if config.audit or config.changes_file else None

    def page(self, request: Request, plan: Plan) -> None:
        decoded = plan.decoded
        for key in stats.page_keys(decoded.source, decoded.encoding):
            self._count(key, 1)
        if plan.mended:
            stats.count(self._crawler, "pages/repaired")
        if decoded.problems or decoded.source == "fallback" or self._pages.wants_all:
            self._pages.add(plan)
        if self._changes:
            self._changes.add_page(plan)

    def item(self, item: Any, response: Response | None, walk: Walk) -> tuple[str, ...]:
        """Returns what is still wrong with the item: "lost", "suspect", both or nothing."""
        self._count("charset/items/checked", 1)
        if walk.too_deep:
            stats.count(self._crawler, "too_deep")
        if self._changes:
            self._changes.add_item(response.url if response else None, walk.findings)
        return stats.count_findings(self._count, walk.findings) if walk.findings else ()
