"""No feed is written, but one in a narrow encoding would lose items whose text it cannot hold."""

from __future__ import annotations

from collections.abc import Iterable

from scrapy.settings import BaseSettings


def feed_encodings(settings: BaseSettings) -> set[str]:
    """The default counts without any `FEEDS`, since `-o` uses it."""
    default = settings["FEED_EXPORT_ENCODING"]
    feeds = [*settings.getdict("FEEDS").values()] or [{}]
    # XML has character references, and JSON without an encoding has escapes.
    named = (feed.get("encoding", default) for feed in feeds if feed.get("format") != "xml")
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
