"""The downloader middleware: decides which responses to decode, and applies the result."""

from __future__ import annotations

import logging

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.spiders import XMLFeedSpider

from . import signals
from .decoding import result
from .decoding.binary import GZIP_MAGIC
from .decoding.resolve import resolve, unwrap
from .items.debugging import support_check_without_pipelines
from .language.encodings import resolve_label
from .printable import printable
from .recording.faults import is_fault, report_fault
from .response import content_type, triage, verdict, webcodecs
from .response.apply import carry_out, choose_label
from .response.plan import Plan
from .response.providers import WaitingCallbacks
from .response.rendered import plan_rendered, rendered_encoding
from .run import Run
from .text.documents import Mended, mend_document

logger = logging.getLogger(__name__)


class CharsetMiddleware:
    """Checks each response's labels against its bytes, and makes `response.text` right."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = Run.of(crawler)
        self._config = self._run.config
        self._waiting = WaitingCallbacks()
        self._parses_feeds = issubclass(crawler.spidercls, XMLFeedSpider)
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
        own_request = response.request or request
        meta = own_request.meta
        if meta:
            verdict.forget(meta)
            if meta.get("dont_redecode") or triage.is_robots_txt(request):
                return response
        try:
            if (plan := self._plan(request, response)) is None:
                return response
            self._run.observer.page(own_request, plan)
            if self._run.applies:
                response = carry_out(plan)
                verdict.remember(meta, plan)
                if request.callback is NO_CALLBACK:
                    self._waiting.tell(request, plan)
        except BaseException as error:
            if not is_fault(error):
                raise
            report_fault(self._crawler, "response", response.url)
            return response
        if plan.decoded.problems:
            about = {"response": response, "request": request, "decoded": plan.decoded}
            replies = self._run.send(signals.page_troubled, IgnoreRequest, **about)
            return next((reply for reply in replies if isinstance(reply, Request)), response)
        return response

    def _plan(self, request: Request, response: Response) -> Plan | None:
        """Decide how the page is read and delivered, and change nothing."""
        body = response.body
        if not body:
            self._waiting.note(request, response)
            return None
        # Files, images and inline downloads: whoever asked for them may store the bytes.
        is_inline = request.callback is NO_CALLBACK
        if is_inline and 0 < self._config.max_recovery_size < len(body):
            return None  # its text would only fill the memory
        plan: Plan | None
        if rendered := rendered_encoding(response):
            plan = plan_rendered(response, rendered, with_text=self._config.repair_pages)
        elif (plan := self._read(request, response, body)) is None:
            return None
        if self._config.repair_pages and not is_inline:
            plan.mended = self._mend(plan)
        if plan.mended or not rendered:
            # Until now a promoted download of no known kind had only its bytes to offer.
            is_promoted = plan.page is not response
            is_download = is_promoted and type(plan.page) is TextResponse and not plan.content_type
            choose_label(plan, feed=self._parses_feeds, keep_bytes=is_inline or is_download)
        return plan

    def _read(self, request: Request, response: Response, body: bytes) -> Plan | None:
        headers = response.headers
        if triage.is_packed(response):
            return None
        arrived = content_type.arrived(headers)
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
        return Plan(response, arrived, page, decoded, (body, labels))

    def _mend(self, plan: Plan) -> Mended | None:
        page, decoded = plan.page, plan.decoded
        too_large = 0 < self._config.max_recovery_size < len(page.body)
        is_binary = result.BINARY in decoded.problems
        if too_large or is_binary or not triage.may_rewrite(page, plan.content_type):
            return None
        return mend_document(decoded.text, self._config.stated_for(page.url))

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
