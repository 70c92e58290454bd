"""A feed in a narrow encoding gets escapes for what it lacks, where Scrapy would drop the row.

A mislabelled page's garble may have fitted the feed, while its real text does not.
"""

from __future__ import annotations

import codecs
import io
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, update_wrapper
from typing import Any
from weakref import WeakMethod

from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter, CsvItemExporter

from .. import compat
from .feeds import is_narrow

logger = logging.getLogger(__name__)

_ESCAPING = "scrapy_charset_escaping_"  # the name of an error handler, and how codecs' names start


def keep_rows(crawler: Crawler) -> None:
    own = crawler.settings.getdict("FEED_EXPORTERS")  # these may choose their own encoding
    for feeds, exporters in compat.feeds_and_exporters(crawler):
        at_risk = (f for f in feeds if is_narrow(f.get("encoding")) or f["format"] in own)
        for name in {feed["format"] for feed in at_risk}:
            _register()
            build = partial(_build_forgiving, exporters[name], crawler)
            exporters[name] = update_wrapper(build, exporters[name], updated=())


def _build_forgiving(cls: Any, crawler: Crawler, /, *arguments: Any, **options: Any) -> Any:
    exporter = compat.build(cls, crawler, *arguments, **options)
    with suppress(AttributeError, TypeError):  # a project's exporter need not build on Scrapy's
        if type(exporter).export_item is CsvItemExporter.export_item:
            _escape_in_streams(exporter)  # at once, since it would not write its header again
        for name in ("export_item", "finish_exporting"):
            # Weakly: in a cycle, a file that the exporter never closes would lose its last rows.
            setattr(exporter, name, partial(_call_or_retry, WeakMethod(getattr(exporter, name))))
    return exporter


def _call_or_retry(reference: Callable[[], Any], /, *args: Any, **kwargs: Any) -> Any:
    """An exporter may write any format, or have a way out of its own. Only failure shows."""
    method = reference()
    try:
        return method(*args, **kwargs)
    except UnicodeEncodeError:
        exporter = method.__self__
        inner = (part for part in vars(exporter).values() if isinstance(part, BaseItemExporter))
        if not sum(_escape_in_streams(e) + _escape_in_encoding(e) for e in (exporter, *inner)):
            raise
        # In here, since a stream that the first call left behind closes the file once it is freed.
        return method(*args, **kwargs)


def _escape_in_streams(exporter: object) -> int:
    """Returns how many it changed."""
    changed = 0
    for part in vars(exporter).values():
        is_strict = isinstance(part, io.TextIOWrapper) and part.errors == "strict"
        if is_strict and is_narrow(part.encoding):
            with suppress(ValueError):  # it is closed or detached, or was read from
                part.reconfigure(errors=_ESCAPING)
                changed += 1
    return changed


def _escape_in_encoding(exporter: Any) -> bool:
    encoding = getattr(exporter, "encoding", "")
    if not is_narrow(encoding) or encoding.startswith(_ESCAPING):
        return False
    exporter.encoding = _ESCAPING + codecs.lookup(encoding).name
    return True


@cache
def _register() -> None:
    codecs.register_error(_ESCAPING, _escape)
    codecs.register(_escaping_codec)


def _escaping_codec(name: str) -> codecs.CodecInfo | None:
    if not name.startswith(_ESCAPING):
        return None
    real = codecs.lookup(name.removeprefix(_ESCAPING))
    return codecs.CodecInfo(
        encode=lambda text, errors="": real.encode(text, _ESCAPING),
        decode=real.decode,
        streamreader=real.streamreader,
        streamwriter=lambda stream, errors="": real.streamwriter(stream, _ESCAPING),
        incrementalencoder=lambda errors="": real.incrementalencoder(_ESCAPING),
        incrementaldecoder=real.incrementaldecoder,
        name=name,
    )


def _escape(error: Any) -> tuple[str, int]:
    """As JSON does. `&#322;` would add a column to CSV that is divided by semicolons."""
    _warn_once()
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


@cache
def _warn_once() -> None:
    logger.warning(
        "A feed's encoding lacks some characters, so they are written as escapes such as \\u0142, "
        "which only readers of JSON undo. Export in utf-8, or CSV for Excel in utf-8-sig"
    )
