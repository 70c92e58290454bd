"""The bytes that arrived. Pickled response flags name `_Rewritten` here, so it must not move."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrapy.http import Response


class _Rewritten(str):
    """A response flag that carries the original bytes, because flags survive `replace()`."""

    original: bytes


def rewritten_flag(name: str, response: Response) -> str:
    flag = _Rewritten(name)
    flag.original = original_body(response)
    return flag


def original_body(response: Response) -> bytes:
    """The body as it arrived, even if the middleware had to rewrite it."""
    flags = (flag for flag in response.flags if isinstance(flag, _Rewritten))
    return next((flag.original for flag in flags), response.body)
