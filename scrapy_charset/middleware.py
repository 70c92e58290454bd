"""The downloader middleware: decides which responses to decode, and applies the result."""

from __future__ import annotations

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.spiders import XMLFeedSpider

from . import signals
from .items.debugging import support_check_without_pipelines
from .recording.faults import is_fault, report_fault
from .response import triage, verdict
from .response.apply import carry_out
from .response.planner import Planner
from .response.providers import WaitingCallbacks
from .run import Run


class CharsetMiddleware:
    """Checks each response's labels against its bytes, and makes `response.text` right."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = Run.of(crawler)
        self._waiting = WaitingCallbacks()
        self._planner = Planner(
            self._run.config,
            crawler.settings.getint("DOWNLOAD_MAXSIZE"),
            parses_feeds=issubclass(crawler.spidercls, XMLFeedSpider),
        )
        support_check_without_pipelines(crawler, self._run.added)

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
        self._run.withholding.forget(own_request)
        meta = own_request.meta
        if meta and (meta.get("dont_redecode") or triage.is_robots_txt(request)):
            return response
        try:
            if (plan := self._planner.plan(request, response, self._crawler.spider)) is None:
                self._waiting.note(request, response)
                return response
            self._run.observer.page(own_request, plan)
            if self._run.applies:
                response = carry_out(plan)
                self._run.withholding.remember(own_request, plan)
                if request.callback is NO_CALLBACK:
                    for waiting in self._waiting.for_download(request):
                        self._run.withholding.remember(waiting, plan)
        except BaseException as error:
            if not is_fault(error):
                raise
            report_fault(self._crawler, "response", response)
            return response
        if plan.decoded.problems:
            about = {"response": response, "request": request, "decoded": plan.decoded}
            replies = self._run.send(signals.page_troubled, IgnoreRequest, **about)
            return next((reply for reply in replies if isinstance(reply, Request)), response)
        return response
