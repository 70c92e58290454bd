"""A feed in a narrow encoding loses each item whose text it cannot hold."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from scrapy.extensions.feedexport import ItemFilter
from scrapy.http import Response
from scrapy.settings import BaseSettings

from ..response.stock import Garbler, stock_garbler
from ..text.clean import Cleaned, Options, clean

logger = logging.getLogger(__name__)

_ESCAPING = ("xmlcharrefreplace", "backslashreplace", "namereplace")


class NarrowFeed(NamedTuple):
    encoding: str
    fields: Collection[object]  # empty for all
    filter: ItemFilter
    escapes: bool  # what its encoding lacks

    def would_lose(self, item: Any, field: object) -> bool:
        is_exported = (not self.fields or field in self.fields) and self.filter.accepts(item)
        return is_exported and not self.escapes


def narrow_feeds(settings: BaseSettings) -> Iterator[NarrowFeed]:
    """The default counts without any `FEEDS`, since `-o` uses it."""
    for feed in [*settings.getdict("FEEDS").values()] or [{}]:
        encoding = feed.get("encoding", settings["FEED_EXPORT_ENCODING"])
        # These formats hold any text, and so does JSON without an encoding.
        is_narrow = encoding and feed.get("format") not in ("xml", "pickle", "marshal")
        if is_narrow and not encoding.lower().startswith("utf"):
            fields = feed.get("fields", settings.getdictorlist("FEED_EXPORT_FIELDS"))
            options = feed.get("item_export_kwargs") or {}
            escapes = options.get("errors") in _ESCAPING or bool(options.get("ensure_ascii"))
            yield NarrowFeed(encoding, fields or (), ItemFilter(feed), escapes)


def misfit(texts: Iterable[str], encoding: str) -> str | None:
    """The first character that the encoding lacks.

    >>> misfit(["thé", "5 €"], "latin-1"), misfit(["thé"], "latin-1")
    ('€', None)
    """
    try:
        "".join(texts).encode(encoding)
    except UnicodeEncodeError as error:
        return error.object[error.start]
    except LookupError:  # which stops the feed with or without the plugin
        pass
    return None


def _fits(text: str, encodings: set[str]) -> bool:
    return not any(misfit([text], encoding) for encoding in encodings)


class FeedGuard:
    """Keeps a string within the crawl's feeds, if it would have fitted without the plugin."""

    def __init__(self, feeds: list[NarrowFeed]) -> None:
        self._feeds = feeds
        self._encodings = {feed.encoding for feed in feeds}
        self._garblers: WeakKeyDictionary[Response, Garbler] = WeakKeyDictionary()
        self._has_warned = False

    def fit(
        self,
        item: Any,
        page: Response | None,
        field: object,
        text: str,
        cleaned: Cleaned,
        options: Options,
    ) -> Cleaned:
        if _fits(cleaned.text, self._encodings):
            return cleaned
        # Every feed counts here, since a later pipeline may move the string to a field that it has.
        holding = {encoding for encoding in self._encodings if not misfit([text], encoding)}
        if not _fits(cleaned.text, holding):
            if cleaned.layers:  # tidying would take bytes from the garble
                return self._as_suspect(Cleaned(text), holding)
            tidied = clean(text, options._replace(repair=False, normalization=None, unescape=False))
            return tidied if _fits(tidied.text, holding) else Cleaned(text)
        losing = {
            feed.encoding
            for feed in self._feeds
            if misfit([cleaned.text], feed.encoding) and feed.would_lose(item, field)
        }
        if not (losing and page):
            return cleaned
        if page not in self._garblers:
            self._garblers[page] = stock_garbler(page)
        lacked = (char for char in set(cleaned.text) if not _fits(char, losing))
        garbled = cleaned.text.translate({ord(c): self._garblers[page](c) for c in lacked})
        if not _fits(garbled, losing | holding):
            return cleaned
        return self._as_suspect(cleaned._replace(text=garbled), losing)

    def _as_suspect(self, garbled: Cleaned, encodings: set[str]) -> Cleaned:
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                "Some text stays garbled, since a feed in %s would lose its items if it were "
                "right. Export in utf-8, or in utf-8-sig for Excel",
                " or ".join(sorted(encodings)),
            )
        return garbled._replace(suspect=max(1, garbled.suspect))
