"""The downloader middleware: decides which responses to decode, and applies the result."""

from __future__ import annotations

import logging

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.spiders import XMLFeedSpider

from .config import Config, require_enabled
from .decoding import result
from .decoding.binary import GZIP_MAGIC
from .decoding.charsets import UTF8, resolve_label
from .decoding.resolve import resolve, unwrap
from .decoding.result import Decoded
from .items.debugging import support_check_without_pipelines
from .reporting.faults import is_fault, report_fault
from .reporting.pages import PageLog
from .reporting.printable import printable
from .response import content_type, triage, verdict, webcodecs
from .response.apply import apply_decoding
from .response.providers import WaitingCallbacks
from .response.rendered import rendered_encoding

logger = logging.getLogger(__name__)


class CharsetMiddleware:
    """Checks each response's labels against its bytes, and makes `response.text` right."""

    def __init__(self, crawler: Crawler) -> None:
        require_enabled(crawler.settings)
        self._crawler = crawler
        self._config = Config.from_settings(crawler.settings)
        self._log = PageLog(crawler, self._config)
        self._waiting = WaitingCallbacks()
        self._parses_feeds = issubclass(crawler.spidercls, XMLFeedSpider)
        crawler.signals.connect(self._log.close, signals.spider_closed)
        webcodecs.register()  # on any w3lib, since requests queued under an older one name them
        support_check_without_pipelines(crawler, self._config.field)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> CharsetMiddleware:
        return cls(crawler)

    def process_request(self, request: Request, spider: Spider | None = None) -> None:
        verdict.forget(request.meta)

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Response:
        # Spiders read the meta of `response.request`, which a download handler may have set.
        page_meta = (response.request or request).meta
        if page_meta:
            verdict.forget(page_meta)
            if page_meta.get("dont_redecode") or triage.is_robots_txt(request):
                return response
        try:
            arrived = content_type.arrived(response)
            decoded, readable = self._decode(request, response, arrived)
            if decoded:
                verdict.remember(page_meta, decoded, arrived)
                if request.callback is NO_CALLBACK:
                    for meta in self._waiting.metas_for(request):
                        verdict.remember(meta, decoded, arrived)
        except BaseException as error:
            if not is_fault(error):
                raise
            report_fault(self._crawler, "response", response.url)
            return response
        return readable

    def _decode(
        self, request: Request, response: Response, arrived: str
    ) -> tuple[Decoded | None, Response]:
        body = response.body
        if not body:
            self._waiting.note(request, response)
            return None, response
        if rendered := rendered_encoding(response):
            decoded = Decoded("", resolve_label(rendered) or UTF8, "header")
            self._log.record(response.url, decoded, b"", "")
            return decoded, self._label_rendered(response, rendered)
        if dict.get(response.headers, b"Content-Encoding") and triage.is_packed(response):
            return None, response
        page = response if isinstance(response, TextResponse) else triage.as_text(response, arrived)
        if page is None:
            return None, response

        # Files, images and inline downloads: whoever asked for them may store the bytes.
        keep_bytes = request.callback is NO_CALLBACK
        problems: tuple[str, ...] = ()
        if body.startswith(GZIP_MAGIC):
            if keep_bytes or triage.is_gzip_file(request, page):
                return None, response
            body, problems = self._unwrap(request, page)
        elif triage.is_cut_short(page):
            problems = (result.TRUNCATED,)

        config = self._config
        forced = self._forced_encoding(request, page) if request.meta or config.overrides else None
        labels = content_type.with_chosen_encoding(page, arrived)
        decoded = resolve(
            body, labels, page.url, forced, config.detector, problems, config.max_recovery_size
        )
        readable = apply_decoding(
            page,
            decoded,
            arrived,
            feed=self._parses_feeds,
            keep_bytes=keep_bytes or (page is not response and type(page) is TextResponse),
        )
        self._log.record(page.url, decoded, body, labels)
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
