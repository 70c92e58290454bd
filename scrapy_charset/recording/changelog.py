"""Counting a crawl's changes, and writing as many as fit to CHARSET_CHANGES_FILE."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse

from ..config import Config, host_of
from ..decoding import result
from ..decoding.charsets import UTF8
from ..decoding.result import Decoded
from ..items.walk import Finding
from ..response.content_type import plain_label
from ..text.documents import Mended
from . import changes
from .faults import is_fault
from .linefile import LineFile
from .stats import count

# Trims and spaces may take this share of the lines, and so cannot crowd out repairs.
_COSMETIC_SHARE = 0.2
_MOST_TALLIED_HOSTS = 5000


class ChangeLog:
    def __init__(self, crawler: Crawler, config: Config) -> None:
        self._crawler = crawler
        # One line is kept for the counts of what did not fit.
        self._room = config.changes_limit - 1 if config.changes_limit else float("inf")
        self._cosmetic_room = self._room * _COSMETIC_SHARE
        self._omitted: Counter[tuple[str, tuple[str, ...]]] = Counter()
        self._file = None
        if config.changes_file:
            self._file = LineFile(
                crawler, "CHARSET_CHANGES_FILE", config.changes_file, self._last_line
            )

    @property
    def spider(self) -> str | None:
        return getattr(self._crawler.spider, "name", None)

    def add_findings(self, url: str | None, findings: Iterable[Finding]) -> None:
        for finding in findings:
            kinds = tuple(changes.describe(finding.cleaned))
            self._add(url, kinds, partial(changes.string_line, self.spider, url, *finding))

    def compare_page(self, response: Response, decoded: Decoded, content_type: str) -> str | None:
        """Record a page that stock Scrapy reads differently, and return what it reads."""
        is_lossy = result.REPLACEMENT_CHARS in decoded.problems
        is_plain = plain_label(content_type) == decoded.encoding == UTF8 and not decoded.problems
        if is_plain and isinstance(response, TextResponse):
            return None
        encoding, stock = _stock_reading(response)
        if stock == decoded.text:
            return None
        kinds = ("decoded", "lost") if is_lossy else ("decoded",)
        explanation = f"read as {decoded.encoding_used}; stock Scrapy {encoding}"
        self.add(response.url, None, kinds, (stock, decoded.text), explanation)
        return stock

    def add_mended_page(self, url: str, before: str, mended: Mended) -> None:
        explanation = "; ".join(map(str, mended.misreadings))
        self.add(url, None, ("repaired",), (before, mended.text), explanation)

    def add(
        self, url: str, field: str | None, kinds: tuple[str, ...], texts: tuple[str, str], why: str
    ) -> None:
        self._add(url, kinds, partial(changes.line, self.spider, url, field, kinds, texts, why))

    def add_workaround(self, url: str, field: str, text: str, why: str) -> None:
        """Always written, if need be in the place of the next change."""
        if self._file:
            self._room -= 1
            line = changes.line(self.spider, url, field, (), (text, text), why)
            self._file.write({**line, "workaround": True})

    def _add(
        self, url: str | None, kinds: tuple[str, ...], line: Callable[[], dict[str, Any]]
    ) -> None:
        for kind in kinds:
            count(self._crawler, f"changes/{kind}")
        if self._file is None:
            return
        is_cosmetic = changes.COSMETIC.issuperset(kinds)
        if self._room >= 1 and (self._cosmetic_room >= 1 or not is_cosmetic):
            self._room -= 1
            self._cosmetic_room -= is_cosmetic
            self._file.write(line())
            return
        count(self._crawler, "changes/omitted")
        key = (host_of(url or ""), kinds)
        is_tallied = key in self._omitted or len(self._omitted) < _MOST_TALLIED_HOSTS
        self._omitted[key if is_tallied else ("", kinds)] += 1

    def _last_line(self) -> dict[str, Any] | None:
        if not self._omitted:
            return None
        why = f"{self._omitted.total()} more changes did not fit CHARSET_CHANGES_LIMIT"
        omitted = [
            {"host": host, "kinds": kinds, "count": amount}
            for (host, kinds), amount in self._omitted.items()
        ]
        return {**changes.line(self.spider, None, None, (), ("", ""), why), "omitted": omitted}


def _stock_reading(response: Response) -> tuple[str, str]:
    if not isinstance(response, TextResponse):
        return "gives no text", ""
    try:
        return f"reads it as {response.encoding}", response.text
    except BaseException as error:  # older Scrapy takes `base64` for a charset
        if not is_fault(error):
            raise
        return f"fails with {type(error).__name__}", ""
