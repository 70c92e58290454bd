"""Reading one value of a setting, a meta key or a field's metadata, also when it is a string."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeVar, cast

from .language.encodings import resolve_label
from .printable import printable
from .text.clean import FORMS, Repairs
from .text.normalization import Form

logger = logging.getLogger(__name__)

# Some of the fields of `Options`, which replace those of a wider scope.
Steps = Mapping[str, Any]
STEPS_KEY = "charset_steps"  # in a request's meta, and in a field's metadata

_Value = TypeVar("_Value")
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


class SettingError(ValueError):
    def __init__(self, name: str, value: object, accepted: str) -> None:
        super().__init__(f"{name} must be {accepted}, not {value!r}")


def from_json(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _as_boolean(value: object) -> bool | None:
    return _BOOLEANS.get(str(value).strip().lower())


def boolean(name: str, value: object) -> bool:
    if (chosen := _as_boolean(value)) is None:
        raise SettingError(name, value, "True or False (or 1 or 0)")
    return chosen


def repairs(name: str, value: object) -> Repairs:
    if isinstance(value, str) and resolve_label(value) == "utf-8":
        return "utf-8"
    if (chosen := _as_boolean(value)) is None:
        raise SettingError(name, value, 'True, False or "utf-8"')
    return chosen


def normalization(name: str, value: Any) -> Form | None:
    if value in (None, "") or _as_boolean(value) is False:
        return None
    if str(value).upper() not in FORMS:
        raise SettingError(name, value, '"NFC", "NFKC", or empty for none')
    return cast("Form", value.upper())


_STEPS: dict[str, Callable[[str, Any], object]] = {
    "repair": repairs,
    "strip_invisible": boolean,
    "normalization": normalization,
    "trim": boolean,
    "unescape": boolean,
}
NO_STEPS: Steps = {step: read(step, False) for step, read in _STEPS.items()}


def steps(name: str, value: object) -> Steps:
    parsed = from_json(value)
    if isinstance(parsed, Mapping) and _STEPS.keys() >= set(parsed):
        return {step: _STEPS[step](f"{step} in {name}", parsed[step]) for step in parsed}
    if _as_boolean(value) is False:
        return NO_STEPS
    raise SettingError(name, value, f"False or a dict of the steps {', '.join(_STEPS)}")


def steps_or_none(name: str, value: object) -> Steps:
    """For a value that is only met during the crawl."""
    return _during_crawl(steps, name, value, NO_STEPS, "Its text is left as it is")


def boolean_or_false(name: str, value: object) -> bool:
    """For a value that is only met during the crawl."""
    return _during_crawl(boolean, name, value, False, "It is taken as False")


def _during_crawl(
    read: Callable[[str, object], _Value], name: str, value: object, harmless: _Value, outcome: str
) -> _Value:
    try:
        return read(name, value)
    except SettingError as error:
        _log_once(f"{error}. {outcome}")
        return harmless


@lru_cache(maxsize=256)
def _log_once(message: str) -> None:
    logger.error("%s", printable(message, 1000))
