"""A feed in a narrow encoding loses each item whose text it cannot hold."""

from __future__ import annotations

from collections.abc import Iterable

from scrapy.settings import BaseSettings

from ..text.clean import Cleaned, Options, clean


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


def within(encoding: str, text: str, cleaned: Cleaned, options: Options) -> Cleaned:
    """*text* with less done to it, if that is what it takes to stay in the feed."""
    if cleaned.text == text or not misfit([cleaned.text], encoding) or misfit([text], encoding):
        return cleaned
    if cleaned.layers:  # tidying would take bytes from the garble
        return Cleaned(text, suspect=max(1, cleaned.suspect))
    tidied = clean(text, options._replace(repair=False, normalization=None, unescape=False))
    return Cleaned(text) if misfit([tidied.text], encoding) else tidied
