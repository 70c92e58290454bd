"""Cleaning does not make a string that a feed cannot hold as text."""

from __future__ import annotations

import logging
from collections.abc import Iterable

from scrapy.settings import BaseSettings

from ..text.clean import Cleaned, Options, clean

logger = logging.getLogger(__name__)

_JSON = frozenset(("json", "jsonlines", "jsonl", "jl"))


def feed_encodings(settings: BaseSettings) -> set[str]:
    """The narrow ones. The default counts without any `FEEDS`, since `-o` uses it."""
    feeds = [*settings.getdict("FEEDS").values()] or [{}]
    # These formats hold any text. So does Scrapy's own JSON, with the escapes of `exporters.py`.
    whole = {"xml", "pickle", "marshal", *_JSON.difference(settings.getdict("FEED_EXPORTERS"))}
    limited = (feed for feed in feeds if feed.get("format") not in whole)
    named = (feed.get("encoding", settings["FEED_EXPORT_ENCODING"]) for feed in limited)
    return set(filter(is_narrow, named))


def has_spreadsheet(settings: BaseSettings) -> bool:
    feeds = settings.getdict("FEEDS").items()
    formats = {feed.get("format") or str(uri).rpartition(".")[2] for uri, feed in feeds}
    return not formats.union([settings["FEED_FORMAT"]]).isdisjoint(("csv", "xlsx"))


def is_narrow(encoding: str | None) -> bool:
    return not (encoding or "utf-8").lower().startswith("utf")


def misfit(text: str, encoding: str) -> str | None:
    """The first character that the encoding lacks.

    >>> misfit("thé, 5 €", "latin-1"), misfit("thé", "latin-1")
    ('€', None)
    """
    try:
        text.encode(encoding)
    except UnicodeEncodeError as error:
        return error.object[error.start]
    except LookupError:  # which stops the feed with or without the plugin
        pass
    return None


def _fits(text: str, encodings: Iterable[str]) -> bool:
    return not any(misfit(text, encoding) for encoding in encodings)


class FeedGuard:
    """Every feed counts for every string, since a later pipeline may move it to any field."""

    def __init__(self, settings: BaseSettings) -> None:
        has_feeds = settings.getdict("FEEDS") or settings["FEED_URI"]
        self._encodings = sorted(feed_encodings(settings)) if has_feeds else []
        self._has_spreadsheet = has_spreadsheet(settings)
        self.is_needed = bool(self._encodings) or self._has_spreadsheet
        self._has_warned = False

    def fit(self, text: str, cleaned: Cleaned, options: Options) -> Cleaned:
        """*text* with less done to it, if that is what it takes to stay within the feeds."""
        if cleaned.text == text:
            return cleaned
        cleaned = self._within_encodings(text, cleaned, options)
        is_new_formula = cleaned.text.startswith("=") and not text.startswith("=")
        if is_new_formula and self._has_spreadsheet and options.trim:
            return cleaned._replace(text=f" {cleaned.text}")
        return cleaned

    def _within_encodings(self, text: str, cleaned: Cleaned, options: Options) -> Cleaned:
        holding = [encoding for encoding in self._encodings if not misfit(text, encoding)]
        if _fits(cleaned.text, holding):
            return cleaned
        if cleaned.layers:  # tidying would take bytes from the garble
            self._warn_once(holding)
            return Cleaned(text, suspect=1)
        tidied = clean(text, options._replace(repair=False, normalization=None, unescape=False))
        return tidied if _fits(tidied.text, holding) else Cleaned(text)

    def _warn_once(self, encodings: list[str]) -> None:
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                "Some text stays garbled, since a feed in %s could not hold it if it were right. "
                "Export in utf-8, or CSV for Excel in utf-8-sig",
                " or ".join(encodings),
            )
