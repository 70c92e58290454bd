"""CHARSET_AUDIT: the observer of a crawl in which nothing is applied."""

from __future__ import annotations

import logging
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from ..config import Config, host_of
from ..items.walk import Finding, Walk, spell_path
from ..printable import printable
from ..response.plan import Plan
from .changelog import ChangeLog
from .differences import stock_reading
from .limits import what_an_audit_misses
from .misread import MisreadPage
from .observer import Observer
from .stats import count

logger = logging.getLogger(__name__)

ADVICE = (
    "the spider mends this page's text itself, and may break once the page is read correctly. "
    "Remove the workaround, or set the dont_redecode meta key"
)
_MOST_HOSTS = 50
_SUMMARY = {
    "decoded": "pages would be read differently",
    "rewritten": "pages would get another response.body",
    "links": "pages would send links or forms differently",
    "repaired": "strings would be repaired",
    "unescaped": "would be unescaped",
    "invisible": "would lose invisible characters",
    "normalized": "would be normalized",
    "trimmed": "would be trimmed",
    "suspect": "are garbled beyond repair",
    "lost": "have lost text",
}


class Audit(Observer):
    """The spider gets stock Scrapy's text, so its items show how it copes with a misread page."""

    _changes: ChangeLog

    def __init__(self, crawler: Crawler, config: Config) -> None:
        super().__init__(crawler, config)
        self._misread: WeakKeyDictionary[Request, MisreadPage] = WeakKeyDictionary()
        self._hosts: set[str] = set()
        crawler.signals.connect(self._summarize, signals.spider_closed)

    def page(self, request: Request, plan: Plan) -> None:
        super().page(request, plan)
        if (stock := stock_reading(plan)) and stock.text != plan.decoded.text:
            self._misread[request] = MisreadPage(stock.text, plan.decoded.text)
        elif self._misread:
            self._misread.pop(request, None)

    def item(self, item: Any, response: Response | None, walk: Walk) -> tuple[str, ...]:
        if response and response.request and (page := self._misread.get(response.request)):
            # Damage that decoding would prevent is covered by the page's own line.
            walk.findings = [
                finding
                for finding in walk.findings
                if not (_is_damaged(finding) and page.damaged(finding.before))
            ]
            if found := page.find_workaround(item, response):
                self._flag(response.url, spell_path(found[0]), found[1])
        return super().item(item, response, walk)

    def _flag(self, url: str, field: str, text: str) -> None:
        count(self._crawler, "workarounds")
        if (host := host_of(url)) in self._hosts or len(self._hosts) >= _MOST_HOSTS:
            return
        self._hosts.add(host)
        self._changes.add_workaround(url, field, text, ADVICE)
        logger.warning("In %s of %s, %s.", printable(field), printable(url), ADVICE)

    def _summarize(self) -> None:
        kinds, items = self._changes.kinds, self._changes.items
        found = ", ".join(f"{kinds[kind]} {text}" for kind, text in _SUMMARY.items() if kinds[kind])
        is_checked = items and not self._changes.has_only_error_pages
        logger.info(
            "Audit of %d items, with nothing changed: %s.%s %s",
            items,
            found or ("no text would change" if is_checked else "the spider is not checked"),
            f" Look first: {ADVICE}." if self._hosts else "",
            what_an_audit_misses([self._config.field]),
            extra={"spider": self._crawler.spider},
        )


def _is_damaged(finding: Finding) -> bool:
    return bool(finding.cleaned.suspect) or "\ufffd" in finding.before
