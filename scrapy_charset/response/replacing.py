"""`Response.replace()`, for whatever class a handler or a middleware has made."""

from __future__ import annotations

from typing import Any

from scrapy.http import Response, TextResponse

from .. import compat
from ..items.caches import forget_cached
from ..items.copying import get_state, set_state

_DEFAULTS = (int, float, str, bytes, tuple, list, dict, set)  # an empty one is a constructor's


def replace(response: TextResponse, **changes: Any) -> TextResponse:
    """`replace()` would first run Scrapy's own slow guess, only to discard the answer."""
    if type(response).replace is not Response.replace:  # Splash and Zyte API keep state in it
        replaced: TextResponse = response.replace(**changes)
    else:
        names = (name for name in response.attributes if name not in changes)
        replaced = _build(response, {name: getattr(response, name) for name in names} | changes)
    _keep_attributes(response, replaced)
    for name, value in compat.chosen_navigation(response).items():
        setattr(replaced, name, value)
    return replaced


def _keep_attributes(old: TextResponse, new: TextResponse) -> None:
    """Except those that may have been worked out from the old text."""
    state = get_state(new)
    for old_values, values in zip(get_state(old), state, strict=True):
        for name, value in old_values.items():
            made = values.get(name)
            is_unset = made is None or (isinstance(made, _DEFAULTS) and not made)
            if is_unset and not name.startswith("_") and name not in old.attributes:
                values[name] = value
    set_state(new, state)
    forget_cached(new)


def _build(response: TextResponse, values: dict[str, Any]) -> TextResponse:
    cls = type(response)
    try:
        return cls(**values)
    except (TypeError, KeyError):  # a service's response, which is built from that service's answer
        built = cls.__new__(cls)
        set_state(built, get_state(response))
        forget_cached(built)
        TextResponse.__init__(built, **values)
        return built
