"""The downloader middleware: decides which responses to decode, and applies the result."""

from __future__ import annotations

import logging
from typing import NamedTuple

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.signals import spider_closed
from scrapy.spiders import XMLFeedSpider

from . import signals
from .decoding import result
from .decoding.binary import GZIP_MAGIC
from .decoding.charsets import UTF8, resolve_label
from .decoding.resolve import resolve, unwrap
from .decoding.result import Decoded
from .items.debugging import support_check_without_pipelines
from .printable import printable
from .recording.faults import is_fault, report_fault
from .recording.pages import PageLog
from .recording.stats import count
from .response import content_type, triage, verdict, webcodecs
from .response.apply import apply_decoding
from .response.providers import WaitingCallbacks
from .response.rendered import rendered_encoding
from .run import Run
from .text.documents import Mended, mend_document

logger = logging.getLogger(__name__)


class _Read(NamedTuple):
    page: Response  # as it came, but in a text class if it lacked one
    decoded: Decoded
    is_rendered: bool = False


class CharsetMiddleware:
    """Checks each response's labels against its bytes, and makes `response.text` right."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = Run.of(crawler)
        self._config = self._run.config
        self._log = PageLog(crawler, self._config)
        self._waiting = WaitingCallbacks()
        self._parses_feeds = issubclass(crawler.spidercls, XMLFeedSpider)
        crawler.signals.connect(self._log.close, spider_closed)
        webcodecs.register()  # on any w3lib, since requests queued under an older one name them
        support_check_without_pipelines(crawler, self._config.added_field)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> CharsetMiddleware:
        return cls(crawler)

    def process_request(self, request: Request, spider: Spider | None = None) -> None:
        verdict.forget(request.meta)

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        # Spiders read the meta of `response.request`, which a download handler may have set.
        page_meta = (response.request or request).meta
        if page_meta:
            verdict.forget(page_meta)
            if page_meta.get("dont_redecode") or triage.is_robots_txt(request):
                return response
        try:
            arrived = content_type.arrived(response)
            if (read := self._read(request, response, arrived)) is None:
                return response
            response = self._apply(request, response, read, arrived)
        except BaseException as error:
            if not is_fault(error):
                raise
            report_fault(self._crawler, "response", response.url)
            return response
        if read.decoded.problems:
            about = {"response": response, "request": request, "decoded": read.decoded}
            replies = self._run.send(signals.page_troubled, IgnoreRequest, **about)
            return next((reply for reply in replies if isinstance(reply, Request)), response)
        return response

    def _read(self, request: Request, response: Response, arrived: str) -> _Read | None:
        """Decide how the page is read, and change nothing."""
        body = response.body
        if not body:
            self._waiting.note(request, response)
            return None
        if request.callback is NO_CALLBACK and 0 < self._config.max_recovery_size < len(body):
            return None  # a file to be stored, whose text would only fill the memory
        if rendered := rendered_encoding(response):
            encoding = resolve_label(rendered) or UTF8
            text = body.decode(rendered, "replace") if self._config.repair_pages else ""
            decoded = Decoded(text, encoding, "header")
            self._log.record(response.url, decoded, b"", "")
            return _Read(response, decoded, is_rendered=True)
        if dict.get(response.headers, b"Content-Encoding") and triage.is_packed(response):
            return None
        page = response if isinstance(response, TextResponse) else triage.as_text(response, arrived)
        if page is None:
            return None

        problems: tuple[str, ...] = ()
        if body.startswith(GZIP_MAGIC):
            if request.callback is NO_CALLBACK or triage.is_gzip_file(request, page):
                return None
            body, problems = self._unwrap(request, page)
        elif triage.is_cut_short(page):
            problems = (result.TRUNCATED,)

        config = self._config
        forced = self._forced_encoding(request, page) if request.meta or config.overrides else None
        labels = content_type.with_chosen_encoding(page, arrived)
        decoded = resolve(
            body, labels, page.url, forced, config.detector, problems, config.max_recovery_size
        )
        self._log.record(page.url, decoded, body, labels)
        return _Read(page, decoded)

    def _apply(self, request: Request, response: Response, read: _Read, arrived: str) -> Response:
        page, decoded, is_rendered = read
        # Files, images and inline downloads: whoever asked for them may store the bytes.
        is_inline = request.callback is NO_CALLBACK
        mended = (
            self._mend(page, decoded, arrived)
            if self._config.repair_pages and not is_inline
            else None
        )
        if self._run.changes:
            stock = (
                None if is_rendered else self._run.changes.compare_page(response, decoded, arrived)
            )
            if mended:
                self._run.changes.add_mended_page(page.url, decoded.text, mended)
            if self._run.audit:
                self._run.audit.note_page(response.request or request, stock, decoded.text)
                return response
        if is_rendered and not mended:
            page = self._label_rendered(page, decoded.encoding)
        elif isinstance(page, TextResponse):
            # Until now a promoted download of no known kind had only its bytes to offer.
            is_download = page is not response and type(page) is TextResponse and not arrived
            page = apply_decoding(
                page,
                decoded,
                arrived,
                feed=self._parses_feeds,
                keep_bytes=is_inline or is_download,
                mended=mended.text if mended else None,
            )
        verdict.remember((response.request or request).meta, decoded, arrived)
        for meta in self._waiting.metas_for(request) if is_inline else ():
            verdict.remember(meta, decoded, arrived)
        return page

    def _mend(self, page: Response, decoded: Decoded, arrived: str) -> Mended | None:
        too_large = 0 < self._config.max_recovery_size < len(page.body)
        if too_large or result.BINARY in decoded.problems or not triage.may_rewrite(page, arrived):
            return None
        if mended := mend_document(decoded.text, self._config.stated_for(page.url)):
            count(self._crawler, "pages/repaired")
        return mended

    @staticmethod
    def _label_rendered(response: Response, encoding: str) -> Response:
        """Splash names no encoding of its own, so a stale meta could still mislead Scrapy."""
        if isinstance(response, TextResponse) and resolve_label(response.encoding) != encoding:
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
