"""What a crawl shows of its pages: their problems, log lines, the closing table and the report."""

from __future__ import annotations

import logging

from scrapy import signals
from scrapy.crawler import Crawler

from ..config import Config, host_of
from ..decoding import result
from ..decoding.declarations import Labels, read_labels
from ..decoding.result import Decoded
from ..printable import printable
from ..response.plan import Plan
from .hosts import HostTable
from .linefile import LineFile
from .stats import count

logger = logging.getLogger(__name__)

MOST_WARNINGS = 50
REPORT_VERSION = 1

_VERBOSE_LEVELS = ("DEBUG", "NOTSET", *range(logging.DEBUG + 1))
_PROBLEM_STATS = {
    result.BINARY: "binary",
    result.GZIP: "gunzipped",
    result.MIXED: "mixed",
    result.RECOVERY_SKIPPED: "recovery_skipped",
    result.REPLACEMENT_CHARS: "replacement_chars",
    result.TOO_LARGE: "too_large",
    result.TRUNCATED: "truncated",
}
_LOST_LABELS = frozenset((result.FALSE_BOM, result.WRONG_HEADER, result.WRONG_META))
_LOSSES = frozenset((result.REPLACEMENT_CHARS, result.TRUNCATED, result.BINARY))


class PageLog:
    def __init__(self, crawler: Crawler, config: Config) -> None:
        self._crawler = crawler
        self._hosts = HostTable()
        self._warned: set[str] = set()
        self._config = config
        self._report = None
        if config.report_file:
            self._report = LineFile(crawler, "CHARSET_REPORT_FILE", config.report_file)
        # Scrapy sets the level on its handler, so `isEnabledFor` would be true in every crawl.
        self._is_verbose = crawler.settings.get("LOG_LEVEL") in _VERBOSE_LEVELS
        self.wants_all = self._is_verbose or self._report is not None
        crawler.signals.connect(self._close, signals.spider_closed)

    def add(self, plan: Plan) -> None:
        url, decoded = plan.arrived.url, plan.decoded
        if self._is_verbose and logger.isEnabledFor(logging.DEBUG):
            self._log_decision(url, decoded)
        troubled = decoded.problems or decoded.source == "fallback"
        if troubled or self._report:
            labels = read_labels(*plan.claims)
            if troubled:
                self._record_trouble(url, decoded, labels, plan.claims[0])
            self._write_report(url, decoded, labels)

    def _log_decision(self, url: str, decoded: Decoded) -> None:
        losers = "".join(
            f"; not {candidate.encoding} ({candidate.source}), {candidate.loss}"
            for candidate in sorted(decoded.candidates, key=lambda lost: lost.margin or 0)
            if candidate.reason
        )
        logger.debug(
            "Read %s as %s, confidence %g%s",
            printable(url),
            decoded.encoding_used,
            decoded.confidence,
            printable(losers, 1000),
            extra={"spider": self._crawler.spider},
        )

    def _record_trouble(self, url: str, decoded: Decoded, labels: Labels, body: bytes) -> None:
        keys = [_PROBLEM_STATS[name] for name in decoded.problems if name in _PROBLEM_STATS]
        if not _LOST_LABELS.isdisjoint(decoded.problems):
            keys.append("overrides")
        if decoded.source == "fallback":
            keys.append("fallbacks")
        for key in keys:
            count(self._crawler, key)
        is_too_large = self._config.is_too_large_to_recover(body)  # else its links were the cause
        if result.RECOVERY_SKIPPED in decoded.problems and is_too_large:
            logger.warning(
                "%s is in two encodings, but was read as %s alone: it is larger than "
                "CHARSET_MAX_RECOVERY_SIZE (%d bytes)",
                printable(url),
                decoded.encoding,
                self._config.max_recovery_size,
            )
        host = host_of(url)
        self._hosts.add(host, url, labels, decoded)
        if not _LOSSES.isdisjoint(decoded.problems):
            self._warn_of_loss(host, url, decoded)

    def _warn_of_loss(self, host: str, url: str, decoded: Decoded) -> None:
        if host in self._warned or len(self._warned) >= MOST_WARNINGS:
            return
        self._warned.add(host)
        last = len(self._warned) == MOST_WARNINGS
        logger.warning(
            "Text was lost in %s, read as %s: %s. Further losses on %s are only counted.",
            printable(url),
            decoded.encoding_used,
            ", ".join(decoded.problems),
            "any host" if last else "this host",
            extra={"spider": self._crawler.spider},
        )

    def _write_report(self, url: str, decoded: Decoded, labels: Labels) -> None:
        if self._report:
            line = {
                "version": REPORT_VERSION,
                "spider": getattr(self._crawler.spider, "name", None),
                "url": url,
                "labels": labels._asdict(),
                "encoding": decoded.encoding,
                "source": decoded.source,
                "encoding_used": decoded.encoding_used,
                "problems": decoded.problems,
                "confidence": decoded.confidence,
            }
            self._report.write(line)

    def _close(self) -> None:
        if table := self._hosts.render():
            logger.info("%s", table, extra={"spider": self._crawler.spider})
