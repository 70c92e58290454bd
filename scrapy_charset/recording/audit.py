"""CHARSET_AUDIT: finding spiders that mend a page's text themselves, and the closing summary."""

from __future__ import annotations

import html
import logging
import re
from collections.abc import Iterable
from itertools import islice
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from ..config import host_of
from ..items.walk import Finding, spell_path
from ..printable import printable
from .changelog import ChangeLog
from .stats import PREFIX, count

logger = logging.getLogger(__name__)

ADVICE = (
    "the spider mends this page's text itself, and may break once the page is read correctly. "
    "Remove the workaround, or set the dont_redecode meta key"
)
_MOST_HOSTS = 50
_MOST_WORDS = 20
_WORD = re.compile(r"\w{2,40}")
_DAMAGED_WORD = re.compile(r"\S{0,4}(?:[^\x00-\x7f]|\?{3})\S{0,4}")
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_SUMMARY = {
    "decoded": "pages would be read differently",
    "repaired": "strings would be repaired",
    "invisible": "would lose invisible characters",
    "normalized": "would be normalized",
    "trimmed": "would be trimmed",
    "suspect": "are garbled beyond repair",
    "lost": "have lost text",
}


class Audit:
    def __init__(self, crawler: Crawler, changes: ChangeLog) -> None:
        self._crawler, self._changes = crawler, changes
        self._pages: WeakKeyDictionary[Request, tuple[str, str]] = WeakKeyDictionary()
        self._hosts: set[str] = set()
        crawler.signals.connect(self._summarize, signals.spider_closed)

    def note_page(self, request: Request, stock: str | None, right: str) -> None:
        """*stock* is what the spider will read, if that is not the right text."""
        if stock is None:
            self._pages.pop(request, None)
        else:
            self._pages[request] = (stock, right)

    def is_read_differently(self, response: Response) -> bool:
        return response.request is not None and response.request in self._pages

    def remaining(self, response: Response, findings: list[Finding]) -> list[Finding]:
        """Without the damage that stock Scrapy's reading did, which the page's own line covers."""
        assert response.request is not None
        stock, right = self._pages[response.request]

        def is_prevented(finding: Finding) -> bool:
            words = _DAMAGED_WORD.findall(finding.before)[:_MOST_WORDS]
            return any(word in stock and word not in right for word in words)

        return [
            finding
            for finding in findings
            if not (
                (finding.cleaned.suspect or "\ufffd" in finding.before) and is_prevented(finding)
            )
        ]

    def look_for_workaround(
        self, response: Response, texts: Iterable[tuple[tuple[object, ...], str]]
    ) -> None:
        """An item has a word of the right text, which the spider can have got from nowhere else."""
        assert response.request is not None
        stock, right = self._pages[response.request]
        words = ((p, text, word) for p, text in texts for word in _WORD.findall(text[:2000]))
        accented = islice((found for found in words if not found[2].isascii()), _MOST_WORDS)
        mended = [found for found in accented if found[2] in right and found[2] not in stock]
        if not mended:
            return
        unescaped = _JSON_ESCAPE.sub(lambda match: chr(int(match[1], 16)), html.unescape(stock))
        elsewhere = unquote(f"{unescaped} {response.url} {response.meta} {response.cb_kwargs}")
        for path, text, word in mended:
            if word not in elsewhere:
                self._flag(response.url, spell_path(path), text)
                return

    def _flag(self, url: str, field: str, text: str) -> None:
        count(self._crawler, "workarounds")
        if (host := host_of(url)) in self._hosts or len(self._hosts) >= _MOST_HOSTS:
            return
        self._hosts.add(host)
        self._changes.add_workaround(url, field, text, ADVICE)
        logger.warning("In %s of %s, %s.", printable(field), printable(url), ADVICE)

    def _summarize(self) -> None:
        assert self._crawler.stats is not None
        value = self._crawler.stats.get_value
        counts = {text: value(f"{PREFIX}changes/{kind}") for kind, text in _SUMMARY.items()}
        found = ", ".join(f"{amount} {text}" for text, amount in counts.items() if amount)
        workarounds = f" Look first: {ADVICE}." if self._hosts else ""
        logger.info(
            "Audit of %d items, with nothing changed: %s.%s",
            value(f"{PREFIX}items/checked"),
            found or "nothing would change",
            workarounds,
            extra={"spider": self._crawler.spider},
        )
