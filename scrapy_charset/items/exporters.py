"""A feed in a narrow encoding gets escapes for what it lacks, where Scrapy would drop the row.

A mislabelled page's garble may have fitted the feed, while its real text does not.
"""

from __future__ import annotations

import codecs
import copy
import io
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exporters import (
    BaseItemExporter,
    CsvItemExporter,
    JsonItemExporter,
    JsonLinesItemExporter,
)

from .. import compat
from .feeds import is_narrow

logger = logging.getLogger(__name__)

_ESCAPING = "scrapy_charset_escaping_"  # the name of an error handler, and how codecs' names start


def keep_rows(crawler: Crawler) -> None:
    for feeds, exporters in compat.feeds_and_exporters(crawler):
        own = crawler.settings.getdict("FEED_EXPORTERS")  # these may choose their own encoding
        at_risk = (f for f in feeds if is_narrow(f.get("encoding")) or f["format"] in own)
        for name in {feed["format"] for feed in at_risk}:
            _register()
            exporters[name] = partial(_build_forgiving, exporters[name], crawler)


def _build_forgiving(cls: Any, crawler: Crawler, /, *arguments: Any, **options: Any) -> Any:
    exporter = compat.build(cls, crawler, *arguments, **options)
    with suppress(AttributeError):  # a project's exporter need not build on Scrapy's
        # Where the format is known, at once: a call that is made again may repeat or skip rows.
        if isinstance(exporter, CsvItemExporter):
            _escape_in_streams(exporter)
        elif isinstance(exporter, (JsonItemExporter, JsonLinesItemExporter)):
            _escape_in_json(exporter)
        for name in ("export_item", "finish_exporting"):
            setattr(exporter, name, partial(_call_or_retry, exporter, getattr(exporter, name)))
    return exporter


def _call_or_retry(
    exporter: object, method: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    """An exporter may write any format, or have a way out of its own. Only failure shows."""
    try:
        return method(*args, **kwargs)
    except UnicodeEncodeError:
        inner = (part for part in vars(exporter).values() if isinstance(part, BaseItemExporter))
        if not sum(_escape_in_streams(e) + _escape_in_encoding(e) for e in (exporter, *inner)):
            raise
        # In here, since a stream that the first call left behind closes the file once it is freed.
        return method(*args, **kwargs)


def _escape_in_json(exporter: Any) -> None:
    encoding, as_json = exporter.encoding, exporter.encoder.encode

    def survives(text: str) -> bool:  # Shift_JIS spells `¥` as a backslash
        return text.encode(encoding, "ignore").decode(encoding, "ignore") == text

    def as_fitting_json(value: object) -> str:
        text: str = as_json(value)
        return text if survives(text) else "".join(c if survives(c) else _escaped(c) for c in text)

    if is_narrow(encoding):
        exporter.encoder = copy.copy(exporter.encoder)
        exporter.encoder.encode = as_fitting_json


def _escape_in_streams(exporter: object) -> int:
    """Returns how many it changed."""
    streams = (part for part in vars(exporter).values() if isinstance(part, io.TextIOWrapper))
    strict = [stream for stream in streams if stream.errors == "strict"]
    for stream in strict:
        stream.reconfigure(errors=_ESCAPING)
    return len(strict)


def _escape_in_encoding(exporter: Any) -> bool:
    encoding = getattr(exporter, "encoding", None)
    if not encoding or encoding.startswith(_ESCAPING):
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
    _warn_once()
    return _escaped(error.object[error.start : error.end]), error.end


def _escaped(text: str) -> str:
    """As JSON does. `&#322;` would add a column to CSV that is divided by semicolons."""
    return json.dumps(text)[1:-1]


@cache
def _warn_once() -> None:
    logger.warning(
        "A feed's encoding lacks some characters, so they are written as escapes such as \\u0142, "
        "which only readers of JSON undo. Export in utf-8, or CSV for Excel in utf-8-sig"
    )
