"""CHARSET_ORIGINALS_FIELD: each repaired string as it was scraped, by its path."""

from __future__ import annotations

import logging

from scrapy.settings import BaseSettings

from .paths import spell_path
from .walk import Walk

logger = logging.getLogger(__name__)

# Containers that share containers can have more paths than memory has room for.
_MOST_PATHS = 100_000


def originals_of(walk: Walk) -> dict[str, str]:
    # A lone surrogate is spelt as an escape, or an exporter would drop the whole item.
    found = {
        path: before.encode(errors="backslashreplace").decode()
        for path, before, cleaned in walk.findings
        if cleaned.layers
    }
    inside: dict[str, dict[str, str]] = {}
    for first, again in (map(spell_path, paths) for paths in walk.repeats):
        if len(found) > _MOST_PATHS:
            break
        if first not in inside:
            starts = (f"{first}.", f"{first}[")
            inside[first] = {p[len(first) :]: found[p] for p in found if p.startswith(starts)}
        found.update((again + rest, before) for rest, before in inside[first].items())
    return found


def warn_of_xml_feeds(settings: BaseSettings, field: str) -> None:
    for uri, options in settings.getdict("FEEDS").items():
        is_xml = options.get("format", str(uri).rpartition(".")[2]) == "xml"
        fields = options.get("fields") or settings.getdictorlist("FEED_EXPORT_FIELDS")
        if is_xml and (not fields or field in fields):
            logger.warning(
                "An XML feed would use the paths in %r as tag names, and one such as offers[0] "
                "makes the file malformed. Leave that field out, with the feed's `fields` option",
                field,
            )
            return
