"""A feed in a narrow encoding loses each item whose text it cannot hold."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from scrapy.http import Response
from scrapy.settings import BaseSettings

from ..response.stock import Garbler, stock_garbler
from ..text.clean import Cleaned, Options, clean

logger = logging.getLogger(__name__)


def feed_encodings(settings: BaseSettings) -> set[str]:
    """The default counts without any `FEEDS`, since `-o` uses it."""
    default = settings["FEED_EXPORT_ENCODING"]
    feeds = [*settings.getdict("FEEDS").values()] or [{}]
    # These formats hold any text, and so does JSON without an encoding.
    limited = (feed for feed in feeds if feed.get("format") not in ("xml", "pickle", "marshal"))
    named = (feed.get("encoding", default) for feed in limited)
    return {name for name in named if name and not name.lower().startswith("utf")}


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

    def __init__(self, encodings: Iterable[str]) -> None:
        self._encodings = sorted(encodings)
        self._garblers: WeakKeyDictionary[Response, Garbler] = WeakKeyDictionary()
        self._has_warned = False

    def fit(self, page: Response | None, text: str, cleaned: Cleaned, options: Options) -> Cleaned:
        if self._fits(cleaned.text):
            return cleaned
        if not self._fits(text):
            garbled = cleaned._replace(text=self._as_stock_reads(page, cleaned.text))
            return self._as_suspect(garbled) if self._fits(garbled.text) else cleaned
        if cleaned.layers:  # tidying would take bytes from the garble
            return self._as_suspect(Cleaned(text))
        tidied = clean(text, options._replace(repair=False, normalization=None, unescape=False))
        return tidied if self._fits(tidied.text) else Cleaned(text)

    def _fits(self, text: str) -> bool:
        return not any(misfit([text], encoding) for encoding in self._encodings)

    def _as_stock_reads(self, page: Response | None, text: str) -> str:
        """Only the characters that a feed lacks."""
        if page is None:
            return text
        if page not in self._garblers:
            self._garblers[page] = stock_garbler(page)
        garble = self._garblers[page]
        return text.translate({ord(c): garble(c) for c in set(text) if not self._fits(c)})

    def _as_suspect(self, garbled: Cleaned) -> Cleaned:
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                "Some text stays garbled, since a feed in %s would lose its items if it were "
                "right. Export in utf-8, or in utf-8-sig for Excel",
                " or ".join(self._encodings),
            )
        return garbled._replace(suspect=max(1, garbled.suspect))
