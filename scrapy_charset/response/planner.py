"""Deciding how a response is read and delivered. It needs no crawl, and changes nothing."""

from __future__ import annotations

import logging

from scrapy import Request, Spider
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK

from .. import compat
from ..config import Config
from ..decoding import result
from ..decoding.binary import GZIP_MAGIC
from ..decoding.resolve import resolve, unwrap
from ..language.encodings import resolve_label
from ..printable import printable
from ..text.documents import Mended, mend_document
from ..values import boolean_or_false
from . import content_type, triage, webcodecs
from .apply import choose_label, make_room
from .labels import as_scrapy_maps_it
from .plan import Plan
from .rendered import plan_rendered, rendered_encoding

logger = logging.getLogger(__name__)


class Planner:
    def __init__(self, config: Config, download_maxsize: int, *, parses_feeds: bool) -> None:
        self._config, self._download_maxsize = config, download_maxsize
        self._parses_feeds = parses_feeds
        webcodecs.register()  # on any w3lib, since requests queued under an older one name them

    def plan(self, request: Request, response: Response, spider: Spider | None) -> Plan | None:
        """None if the response is no text of ours to read."""
        body, config = compat.body_in_memory(response), self._config
        if not body:
            return None
        # Files, images and inline downloads: whoever asked for them may store the bytes.
        is_inline = request.callback is NO_CALLBACK
        if is_inline and config.is_too_large_to_recover(body):
            return None  # its text would only fill the memory
        plan: Plan | None
        if rendered := rendered_encoding(response):
            plan = plan_rendered(response, rendered, with_text=config.repair_pages)
        elif (plan := self._read(request, response, spider)) is None:
            return None
        if config.repair_pages and not is_inline:
            plan.mended = self._mend(request, plan)
        if plan.mended or not rendered:
            # Until now a promoted download of no known kind had only its bytes to offer.
            is_promoted = plan.page is not response
            is_download = is_promoted and type(plan.page) is TextResponse and not plan.content_type
            keep_bytes = is_inline or is_download or not self._rewrites_body(request)
            choose_label(plan, feed=self._parses_feeds, keep_bytes=keep_bytes)
        return plan

    def _rewrites_body(self, request: Request) -> bool:
        if (chosen := request.meta.get("charset_rewrite_bodies")) is None:
            return self._config.rewrite_bodies
        return boolean_or_false("the meta key charset_rewrite_bodies", chosen)

    def _read(self, request: Request, response: Response, spider: Spider | None) -> Plan | None:
        if triage.is_packed(response):
            return None
        arrived = content_type.arrived(response.headers)
        page = response if isinstance(response, TextResponse) else triage.as_text(response, arrived)
        if page is None:
            return None

        body = page.body
        problems: tuple[str, ...] = ()
        if body.startswith(GZIP_MAGIC):
            if request.callback is NO_CALLBACK or triage.is_gzip_file(request, page):
                return None
            body, problems = self._unwrap(request, page, spider)
            if triage.is_sitemap_only_if_packed(page, body, spider):
                return None
        elif triage.is_cut_short(page):
            problems = (result.TRUNCATED,)

        config = self._config
        forced = self._forced_encoding(request, page) if request.meta or config.overrides else None
        labels = content_type.with_chosen_encoding(page, arrived)
        asked = (body, labels, page.url, forced, config.detector, problems)
        decoded = resolve(*asked, may_mix=not config.is_too_large_to_recover(body))
        if triage.is_file(request, arrived, decoded):
            return None
        plan = Plan(response, arrived, page, as_scrapy_maps_it(page, decoded), (body, labels))
        if decoded.mixed_with and not make_room(plan, decoded.text, feed=self._parses_feeds):
            plan.decoded = resolve(*asked, may_mix=False)  # links then go out as their own bytes
        return plan

    def _mend(self, request: Request, plan: Plan) -> Mended | None:
        page, decoded = plan.page, plan.decoded
        too_large = self._config.is_too_large_to_recover(page.body)
        is_binary = result.BINARY in decoded.problems
        if too_large or is_binary or not triage.may_rewrite(page, plan.content_type):
            return None
        config = self._config
        if not (repairs := config.steps_for(page.url, request.meta).get("repair", config.repairs)):
            return None
        stated = config.stated_for(page.url)
        mended = mend_document(decoded.text, stated, only_utf8=repairs == "utf-8")
        if mended and not make_room(plan, mended.text, feed=self._parses_feeds):
            return None
        return mended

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

    def _unwrap(
        self, request: Request, response: Response, spider: Spider | None
    ) -> tuple[bytes, tuple[str, ...]]:
        default = getattr(spider, "download_maxsize", self._download_maxsize)
        limit = request.meta.get("download_maxsize", default)
        body, problems = unwrap(response.body, limit)
        if result.TOO_LARGE in problems:
            logger.warning(
                "Refused to unzip %s: its content is larger than DOWNLOAD_MAXSIZE (%d bytes)",
                printable(response.url),
                limit,
            )
        return body, problems
