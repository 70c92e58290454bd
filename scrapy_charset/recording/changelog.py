"""Counting a crawl's changes, and writing as many as fit to CHARSET_CHANGES_FILE."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from scrapy.crawler import Crawler

from ..config import Config, host_of
from ..items.walk import Finding
from ..response.plan import Plan
from . import changes
from .changes import Change
from .differences import page_changes
from .linefile import LineFile
from .stats import count

# Trims and spaces may take this share of the lines, and so cannot crowd out repairs.
_COSMETIC_SHARE = 0.2
_MOST_TALLIED_HOSTS = 5000


class ChangeLog:
    def __init__(self, crawler: Crawler, config: Config) -> None:
        self._crawler, self._config = crawler, config
        self.pages = self.items = self._error_pages = 0
        self.kinds: Counter[str] = Counter()
        # Two lines are kept for the opening and the closing of the crawl.
        self._room = config.changes_limit - 2 if config.changes_limit else float("inf")
        self._cosmetic_room = config.changes_limit * _COSMETIC_SHARE or float("inf")
        self._omitted: Counter[tuple[str, tuple[str, ...]]] = Counter()
        self._file = None
        if config.changes_file:
            self._file = LineFile(
                crawler, "CHARSET_CHANGES_FILE", config.changes_file, self._opening, self._closing
            )

    @property
    def _spider(self) -> str | None:
        return getattr(self._crawler.spider, "name", None)

    @property
    def _mode(self) -> str:
        return changes.AUDIT if self._config.audit else changes.SWITCHED_ON

    @property
    def has_only_error_pages(self) -> bool:
        return 0 < self.pages == self._error_pages

    def add_page(self, plan: Plan) -> None:
        self.pages += 1
        self._error_pages += plan.arrived.status >= 400
        for change in page_changes(plan):
            self._add(plan.arrived.url, None, change)

    def add_item(self, url: str | None, findings: Iterable[Finding]) -> None:
        self.items += 1
        for field, before, cleaned in findings:
            self._add(url, field, changes.of_string(before, cleaned))

    def add_workaround(self, url: str, field: str, text: str, why: str) -> None:
        """Always written, if need be in the place of the next change."""
        if self._file:
            self._room -= 1
            line = changes.line(self._spider, url, field, Change((), text, text, why))
            self._file.write({**line, "workaround": True})

    def _add(self, url: str | None, field: str | None, change: Change) -> None:
        for kind in change.kinds:
            self.kinds[kind] += 1
            count(self._crawler, f"changes/{kind}")
        if self._file is None:
            return
        is_cosmetic = changes.COSMETIC.issuperset(change.kinds)
        if self._room >= 1 and (self._cosmetic_room >= 1 or not is_cosmetic):
            self._room -= 1
            self._cosmetic_room -= is_cosmetic
            self._file.write(changes.line(self._spider, url, field, change))
            return
        count(self._crawler, "changes/omitted")
        key = (host_of(url or ""), change.kinds)
        is_tallied = key in self._omitted or len(self._omitted) < _MOST_TALLIED_HOSTS
        self._omitted[key if is_tallied else ("", change.kinds)] += 1

    def _opening(self) -> dict[str, Any]:
        return changes.opening_line(self._spider, self._mode)

    def _closing(self, reason: str) -> dict[str, Any]:
        closed = changes.Closed(self._mode, self.pages, self.items, reason, self._config.field)
        line = changes.closing_line(self._spider, closed)
        if self.has_only_error_pages:
            line["closed"]["unchecked"] = "every page that was checked is an HTTP error"
        if self._omitted:
            more = self._omitted.total()
            line["explanation"] += f"; {more} more changes did not fit CHARSET_CHANGES_LIMIT"
            line["omitted"] = [
                {"host": host, "kinds": kinds, "count": amount}
                for (host, kinds), amount in self._omitted.items()
            ]
        return line
