"""Responses that a browser or an API has decoded already. None of these packages is imported."""

from __future__ import annotations

from scrapy.http import Response, TextResponse

from .. import compat
from ..decoding.sampling import is_utf8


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
