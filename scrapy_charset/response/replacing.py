"""`Response.replace()`, for whatever class a handler or a middleware has made."""

from __future__ import annotations

from typing import Any

from scrapy.http import Response, TextResponse

from .. import compat
from ..items.caches import forget_cached
from ..items.copying import get_state, set_state


def replace(response: TextResponse, **changes: Any) -> TextResponse:
    """`replace()` would first run Scrapy's own slow guess, only to discard the answer."""
    if type(response).replace is not Response.replace:  # Splash and Zyte API keep state in it
        replaced: TextResponse = response.replace(**changes)
    else:
        names = (name for name in response.attributes if name not in changes)
        replaced = _build(response, {name: getattr(response, name) for name in names} | changes)
    for state in get_state(response):
        for name, value in state.items():
            # A private attribute may be a cache of the old text.
            if not name.startswith("_") and getattr(replaced, name, None) is None:
                setattr(replaced, name, value)
    for name, value in compat.chosen_navigation(response).items():
        setattr(replaced, name, value)
    return replaced


def _build(response: TextResponse, values: dict[str, Any]) -> TextResponse:
    cls = type(response)
    try:
        return cls(**values)
    except TypeError:  # a service's response, which is built from that service's answer
        built = cls.__new__(cls)
        set_state(built, get_state(response))
        forget_cached(built)
        TextResponse.__init__(built, **values)
        return built
