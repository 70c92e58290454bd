"""Responses that a browser or an API has decoded already. None of these packages is imported."""

from __future__ import annotations

from scrapy.http import Response, TextResponse

from .. import compat
from ..decoding.result import Decoded
from ..decoding.splitting import is_utf8
from ..language.encodings import UTF8, resolve_label
from . import content_type
from .plan import Plan


def rendered_encoding(response: Response) -> str | None:
    """The encoding that a renderer wrote its finished text in, or None for a server's bytes."""
    if "playwright" in response.flags and isinstance(response, TextResponse):
        return compat.explicit_encoding(response)  # downloads have the flag, but no encoding
    if type(response).__module__.startswith("scrapy.http."):
        return None
    # The "zyte-api" flag marks raw bodies too.
    if (getattr(response, "raw_api_response", None) or {}).get("browserHtml"):
        return "utf-8"
    if hasattr(response, "splash_response_status") and hasattr(response, "encoding"):
        return "utf-8" if is_utf8(response.body) else None  # a script may pass on raw bytes
    return None


def plan_rendered(response: Response, written_in: str, *, with_text: bool) -> Plan:
    encoding = resolve_label(written_in) or UTF8
    # Splash names no encoding of its own, so a stale meta could still mislead Scrapy.
    is_misled = isinstance(response, TextResponse) and resolve_label(response.encoding) != encoding
    text = response.body.decode(written_in, "replace") if with_text or is_misled else ""
    decoded, arrived = Decoded(text, encoding, "header"), content_type.arrived(response.headers)
    return Plan(
        response, arrived, response, decoded, (b"", ""), label=encoding if is_misled else None
    )
