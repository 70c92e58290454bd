"""The downloader middleware: decides which responses to decode, and applies the result."""

from __future__ import annotations

import logging
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.spiders import XMLFeedSpider

from . import compat, meta, webcodecs
from .config import Config, require_enabled
from .decoding import result
from .decoding.binary import GZIP_MAGIC
from .decoding.charsets import UTF8, resolve_label
from .decoding.declarations import LONGEST_HEADER
from .decoding.resolve import resolve, unwrap
from .decoding.result import Decoded
from .evidence import Evidence
from .faults import report_fault
from .neighbours import rendered_encoding
from .printable import printable
from .responses import apply_decoding, is_attachment

logger = logging.getLogger(__name__)

_GZIP_FILES = (".gz", ".tgz", ".svgz", ".gzip")
_CUT_SHORT_FLAGS = frozenset(("dataloss", "download_stopped"))
# After decompression Content-Length is still the packed size, which can exceed a tiny page's.
_PACKING_OVERHEAD = 128


class CharsetMiddleware:
    """Checks each response's labels against its bytes, and makes `response.text` right."""

    def __init__(self, crawler: Crawler) -> None:
        require_enabled(crawler.settings)
        self._crawler = crawler
        self._config = Config.from_settings(crawler.settings)
        self._evidence = Evidence(crawler, self._config.report_file)
        self._parses_feeds = issubclass(crawler.spidercls, XMLFeedSpider)
        crawler.signals.connect(self._evidence.close, signals.spider_closed)
        if not compat.w3lib_decodes_like_a_browser():
            webcodecs.register()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> CharsetMiddleware:
        return cls(crawler)

    def process_request(self, request: Request, spider: Spider | None = None) -> None:
        meta.forget(request.meta)

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Response:
        # Spiders read the meta of `response.request`, which a download handler may have set.
        page_meta = (response.request or request).meta
        meta.forget(page_meta)
        if request.callback is NO_CALLBACK or page_meta.get("dont_redecode"):
            return response
        try:
            decoded, result_response = self._decode(request, response)
            if decoded:
                meta.remember(page_meta, decoded)
        except Exception:
            report_fault(self._crawler, "response", response.url)
            return response
        return result_response

    def _decode(self, request: Request, response: Response) -> tuple[Decoded | None, Response]:
        body = response.body
        if not body:
            return None, response
        if rendered := rendered_encoding(response):
            decoded = Decoded("", resolve_label(rendered) or UTF8, "header")
            self._evidence.record(response.url, decoded, b"", "")
            return decoded, self._label_rendered(response, rendered)
        headers: dict[bytes, Any] = response.headers
        if not isinstance(response, TextResponse) or dict.get(headers, b"Content-Encoding"):
            return None, response

        problems: tuple[str, ...] = ()
        if body.startswith(GZIP_MAGIC):
            if _is_gzip_file(request, response):
                return None, response
            body, problems = self._unwrap(request, response)
        elif _is_cut_short(response):
            problems = (result.TRUNCATED,)

        forced = self._forced_encoding(request, response)
        content_type = _content_type(response)
        decoded = resolve(body, content_type, response.url, forced, self._config.detector, problems)
        readable = apply_decoding(response, decoded, content_type, feed=self._parses_feeds)
        self._evidence.record(response.url, decoded, body, content_type)
        return decoded, readable

    @staticmethod
    def _label_rendered(response: Response, encoding: str) -> Response:
        """Splash names no encoding of its own, so a stale meta could still mislead Scrapy."""
        if isinstance(response, TextResponse) and response.encoding != encoding:
            return response.replace(encoding=encoding)
        return response

    def _forced_encoding(self, request: Request, response: Response) -> str | None:
        if label := request.meta.get("charset_encoding"):
            if isinstance(label, str) and (encoding := resolve_label(label)):
                return encoding
            logger.error(
                "Ignoring the charset_encoding meta key of %s: %r is not a known encoding",
                printable(response.url),
                label,
            )
        return self._config.override_for(response.url) if self._config.overrides else None

    def _unwrap(self, request: Request, response: Response) -> tuple[bytes, tuple[str, ...]]:
        setting = self._crawler.settings.getint("DOWNLOAD_MAXSIZE")
        default = getattr(self._crawler.spider, "download_maxsize", setting)
        limit = request.meta.get("download_maxsize", default)
        body, problems = unwrap(response.body, limit)
        if result.TOO_LARGE in problems:
            logger.warning(
                "Refused to unzip %s: its content is larger than DOWNLOAD_MAXSIZE (%d bytes)",
                printable(response.url),
                limit,
            )
        return body, problems


def _content_type(response: TextResponse) -> str:
    # Straight from the dict: `getlist` would cost a fifth of our time on an honest page.
    values = dict.get(response.headers, b"Content-Type") or ()
    content_type: str = b", ".join(values)[:LONGEST_HEADER].decode("latin-1")
    if (chosen := compat.explicit_encoding(response)) is None:
        return content_type
    # `replace()` and the cache fill this in unasked. If it defies the labels, someone chose it.
    labelled = compat.labelled_encoding(response)
    if labelled and resolve_label(labelled) != resolve_label(chosen):
        return f"{content_type}; charset={chosen}"
    return content_type


def _is_cut_short(response: Response) -> bool:
    if response.flags and not _CUT_SHORT_FLAGS.isdisjoint(response.flags):
        return True
    announced = (dict.get(response.headers, b"Content-Length") or [b""])[-1]
    return (
        announced.isdigit()
        and len(announced) < 20
        and int(announced) > 1.01 * len(response.body) + _PACKING_OVERHEAD
    )


def _is_gzip_file(request: Request, response: Response) -> bool:
    urls = (response.url, *request.meta.get("redirect_urls", ()))
    names = (name for url in urls for name in (url, urlsplit(url).path))
    return is_attachment(response) or any(name.lower().endswith(_GZIP_FILES) for name in names)
