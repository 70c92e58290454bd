"""A feed in a narrow encoding loses each item whose text it cannot hold."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from scrapy.http import Response
from scrapy.settings import BaseSettings

from ..response.stock import Garbler, stock_garbler
from ..text.clean import Cleaned, Options, clean

logger = logging.getLogger(__name__)


class NarrowFeed(NamedTuple):
    encoding: str
    fields: Collection[object]  # empty for all


def narrow_feeds(settings: BaseSettings) -> Iterator[NarrowFeed]:
    """The default counts without any `FEEDS`, since `-o` uses it."""
    for feed in [*settings.getdict("FEEDS").values()] or [{}]:
        encoding = feed.get("encoding", settings["FEED_EXPORT_ENCODING"])
        # These formats hold any text, and so does JSON without an encoding.
        is_narrow = encoding and feed.get("format") not in ("xml", "pickle", "marshal")
        is_strict = (feed.get("item_export_kwargs") or {}).get("errors") in (None, "strict")
        if is_narrow and is_strict and not encoding.lower().startswith("utf"):
            fields = feed.get("fields", settings.getdictorlist("FEED_EXPORT_FIELDS"))
            yield NarrowFeed(encoding, fields or ())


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


class FeedGuard:
    """Keeps a string within the crawl's feeds, if it would have fitted without the plugin."""

    def __init__(self, feeds: list[NarrowFeed]) -> None:
        self._feeds = feeds
        self._garblers: WeakKeyDictionary[Response, Garbler] = WeakKeyDictionary()
        self._has_warned = False

    def fit(
        self, page: Response | None, field: object, text: str, cleaned: Cleaned, options: Options
    ) -> Cleaned:
        encodings = [name for name, fields in self._feeds if not fields or field in fields]

        def fits(string: str) -> bool:
            return not any(misfit([string], encoding) for encoding in encodings)

        if fits(cleaned.text):
            return cleaned
        if not fits(text):
            garble = self._garbler_of(page) if page else str
            lacked = {ord(char): garble(char) for char in set(cleaned.text) if not fits(char)}
            garbled = cleaned._replace(text=cleaned.text.translate(lacked))
            return self._as_suspect(garbled, encodings) if fits(garbled.text) else cleaned
        if cleaned.layers:  # tidying would take bytes from the garble
            return self._as_suspect(Cleaned(text), encodings)
        tidied = clean(text, options._replace(repair=False, normalization=None, unescape=False))
        return tidied if fits(tidied.text) else Cleaned(text)

    def _garbler_of(self, page: Response) -> Garbler:
        if page not in self._garblers:
            self._garblers[page] = stock_garbler(page)
        return self._garblers[page]

    def _as_suspect(self, garbled: Cleaned, encodings: list[str]) -> Cleaned:
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                "Some text stays garbled, since a feed in %s would lose its items if it were "
                "right. Export in utf-8, or in utf-8-sig for Excel",
                " or ".join(dict.fromkeys(encodings)),
            )
        return garbled._replace(suspect=max(1, garbled.suspect))
