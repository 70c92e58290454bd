"""A feed in a narrow encoding gets escapes for what it lacks, where Scrapy would drop the row.

A mislabelled page's garble may have fitted the feed, while its real text does not.
"""

from __future__ import annotations

import codecs
import io
import json
import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from scrapy.crawler import Crawler

from .. import compat
from ..text.clean import REPAIR_ONLY, Cleaned
from ..text.evidence import NO_EVIDENCE
from .feeds import feed_encodings, is_narrow, misfit
from .paths import FieldRules
from .walk import Walk

logger = logging.getLogger(__name__)

_REFERENCES = "scrapy_charset.references"  # the name of an error handler for codecs
_NO_STEPS = REPAIR_ONLY._replace(repair=False)


def keep_rows(crawler: Crawler) -> None:
    # A project's own exporter may choose its encoding itself.
    if feed_encodings(crawler.settings) or crawler.settings["FEED_EXPORTERS"]:
        codecs.register_error(_REFERENCES, _as_references)
        for exporters in compat.feed_exporters(crawler):
            for name, cls in exporters.items():
                exporters[name] = partial(_build_forgiving, cls, crawler)


def _build_forgiving(cls: Any, crawler: Crawler, *arguments: Any, **options: Any) -> Any:
    exporter = compat.build(cls, crawler, *arguments, **options)
    writer, encoding = compat.exporter_writer(exporter), getattr(exporter, "encoding", None)
    if isinstance(writer, io.TextIOWrapper):
        if is_narrow(writer.encoding) and writer.errors == "strict":
            writer.reconfigure(errors=_REFERENCES)
    elif isinstance(encoding, str) and is_narrow(encoding):
        if isinstance(writer, json.JSONEncoder):
            vars(writer)["encode"] = partial(_json_with_escapes, writer.encode, encoding)
        else:
            exporter.export_item = partial(_export_or_retry, exporter.export_item, encoding)
    return exporter


def _as_references(error: UnicodeError) -> tuple[str | bytes, int]:
    _warn_once()
    return codecs.xmlcharrefreplace_errors(error)


@cache
def _warn_once() -> None:
    logger.warning(
        "A feed's encoding lacks some characters, so it has references such as &#322; for them. "
        "Export in utf-8, or in utf-8-sig for Excel"
    )


def _json_with_escapes(dump: Callable[[Any], str], encoding: str, row: Any) -> str:
    text = dump(row)
    if not misfit(text, encoding):
        return text
    lacked = (char for char in set(text) if misfit(char, encoding))
    return text.translate({ord(char): json.dumps(char).strip('"') for char in lacked})


def _export_or_retry(export: Callable[[Any], Any], encoding: str, item: Any) -> Any:
    """A project's own exporter may write any format, so only its failure shows what it lacks."""

    def escape(text: str, *_: object) -> Cleaned:
        return Cleaned(text.encode(encoding, _REFERENCES).decode(encoding))

    try:
        return export(item)
    except UnicodeEncodeError:
        return export(Walk(_NO_STEPS, FieldRules((), {}), NO_EVIDENCE, escape, {}).visit(item))
