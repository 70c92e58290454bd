"""How a page is read, and what its response needs in order to agree."""

from __future__ import annotations

from dataclasses import dataclass

from scrapy.http import Response, TextResponse

from ..decoding.declarations import Kind
from ..decoding.result import Decoded
from ..text.documents import Mended


@dataclass(slots=True)
class Plan:
    """Making one changes nothing, so an audit knows all that a real crawl would do."""

    arrived: Response
    content_type: str  # as it arrived
    page: Response  # the same response, or its twin in a text class if it lacked one
    decoded: Decoded
    # What the labels were read from: the body once unzipped, and the Content-Type that counted.
    claims: tuple[bytes, str]
    mended: Mended | None = None  # by CHARSET_REPAIR_PAGES
    escapes: bool = False  # if rewritten, it keeps its encoding and escapes what that lacks
    label: str | None = None  # the new `response.encoding`, or None to leave the response alone
    declare_as: Kind | None = None  # set if the Content-Type has to name the real encoding
    rewritten: TextResponse | None = None  # the response to deliver, if a label is not enough
