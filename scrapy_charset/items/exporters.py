"""A feed in a narrow encoding gets escapes for what it lacks, where Scrapy would drop the row.

A mislabelled page's garble may have fitted the feed, while its real text does not.
"""

from __future__ import annotations

import codecs
import json
import logging
from contextlib import suppress
from functools import cache
from typing import Any

from scrapy import exporters
from scrapy.crawler import Crawler

from .. import compat

logger = logging.getLogger(__name__)

_ESCAPING = "scrapy_charset_escaping_"  # the name of an error handler, and how codecs' names start
# These hand their encoding to Python's codecs, and to nothing else.
_ENCODERS = (exporters.CsvItemExporter, exporters.JsonItemExporter, exporters.JsonLinesItemExporter)


def is_narrow(encoding: str | None) -> bool:
    return not (encoding or "utf-8").lower().startswith("utf")


def keep_rows(crawler: Crawler) -> set[str]:
    """Returns the narrow encodings of a project's own exporters, which we cannot reach."""
    beyond_reach = set()
    for options, exporter in compat.feeds(crawler):
        if not is_narrow(encoding := options.get("encoding")):
            continue
        export: Any = getattr(exporter, "export_item", None)
        with suppress(LookupError):  # which stops the feed with or without the plugin
            name = codecs.lookup(encoding or "").name
            _register()
            if export in (stock.export_item for stock in _ENCODERS):
                options["encoding"] = _ESCAPING + name
            elif getattr(export, "__module__", None) != exporters.__name__:
                beyond_reach.add(name)
    return beyond_reach


def escaped(text: str, encoding: str) -> str:
    return text.encode(_ESCAPING + encoding).decode(encoding)


@cache
def _register() -> None:
    codecs.register_error(_ESCAPING, _escape)
    codecs.register(_escaping_codec)


def _escaping_codec(name: str) -> codecs.CodecInfo | None:
    if not name.startswith(_ESCAPING):
        return None
    real = codecs.lookup(name.removeprefix(_ESCAPING))

    def handler(errors: str) -> str:
        return _ESCAPING if errors == "strict" else errors

    return codecs.CodecInfo(
        lambda text, errors="strict": real.encode(text, handler(errors)),
        real.decode,
        real.streamreader,
        lambda stream, errors="strict": real.streamwriter(stream, handler(errors)),
        lambda errors="strict": real.incrementalencoder(handler(errors)),
        real.incrementaldecoder,
        name,
    )


def _escape(error: Any) -> tuple[str, int]:
    """As JSON does. `&#322;` would add a column to CSV that is divided by semicolons."""
    _warn_once()
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


@cache
def _warn_once() -> None:
    logger.warning(
        "A feed's encoding lacks some characters, so they are written as escapes such as \\u0142, "
        "which only readers of JSON undo. Export in utf-8, or in utf-8-sig for Excel"
    )
