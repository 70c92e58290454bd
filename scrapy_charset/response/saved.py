"""What the middleware does to a response, for one that no crawl has downloaded."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from scrapy import Request
from scrapy.http import Response, TextResponse
from scrapy.responsetypes import responsetypes
from scrapy.settings import BaseSettings, Settings

from .. import compat
from ..config import Config, is_enabled
from ..decoding.declarations import document_kind
from ..language.encodings import UTF8, resolve_label
from . import triage, verdict
from .apply import carry_out
from .content_type import declare, labelled_encoding
from .planner import Planner
from .replacing import replace


def redecode(
    response: Response, settings: BaseSettings | Mapping[str, Any] | None = None
) -> Response:
    """A copy of *response* as a crawl with these *settings* would deliver it.

    >>> from scrapy.http import HtmlResponse
    >>> saved = HtmlResponse("https://example.fr/", body="<meta charset=latin1>thé".encode())
    >>> page = redecode(saved)
    >>> page.text, page.meta["charset"]["encoding_used"]
    ('<meta charset=latin1>thé', 'utf-8 (detected)')
    """
    chosen = Settings(settings if isinstance(settings, BaseSettings) else dict(settings or {}))
    request = response.request.copy() if response.request else _request_for(response.url)
    response = _as_downloaded(response, request)
    if not is_enabled(chosen):
        return response
    config = Config.from_settings(chosen)
    verdict.forget(request.meta)
    if config.audit or request.meta.get("dont_redecode") or triage.is_robots_txt(request):
        return response
    planner = Planner(config, chosen.getint("DOWNLOAD_MAXSIZE"), parses_feeds=False)
    if plan := planner.plan(request, response, None):
        response = carry_out(plan)
        if config.adds_meta:
            verdict.remember(request.meta, plan)
    return response


def _request_for(url: str) -> Request:
    try:
        return Request(url)
    except ValueError:  # a test may give its page a file's name, or none
        return Request("data:,")


def _as_downloaded(response: Response, request: Request) -> Response:
    if isinstance(response, TextResponse):
        given = compat.explicit_encoding(response)
        page = replace(response, request=request, encoding=given)
        # It stands for the header that was not saved. Tests pass UTF-8 out of habit.
        encoding = given and resolve_label(given)
        if encoding and encoding != UTF8 and not labelled_encoding(page):
            declare(page.headers, encoding, document_kind(page.body, None))
        return page
    cls = type(response)
    if cls is Response:
        cls = responsetypes.from_args(response.headers, response.url, body=response.body)
    return response.replace(request=request, cls=cls)
