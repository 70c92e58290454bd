"""The settings, parsed once. Each also works as the string that `-s` or Scrapy Cloud gives."""

from __future__ import annotations

import difflib
import inspect
import json
import keyword
import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import urlsplit

from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from .decoding.detectors import Detector
from .decoding.resolve import MAX_RECOVERY_SIZE
from .language.encodings import resolve_label
from .text.clean import FORMS, Options, Repairs
from .text.evidence import NO_EVIDENCE, Evidence, repairable, stated
from .text.normalization import Form

logger = logging.getLogger(__name__)

NAMES = tuple(
    f"CHARSET_{name}"
    for name in (
        *("AUDIT", "CHANGES_FILE", "CHANGES_LIMIT", "DETECTOR", "ENABLED", "FIELD", "MAX_ERRORS"),
        *("MAX_RECOVERY_SIZE", "MAX_TROUBLED_SHARE", "NORMALIZATION", "OVERRIDES", "REPAIR"),
        *("REPAIR_FROM", "REPAIR_PAGES", "REPORT_FILE", "SKIP_FIELDS", "STRIP_INVISIBLE", "TRIM"),
    )
)
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


class SettingError(ValueError):
    def __init__(self, name: str, value: object, accepted: str) -> None:
        super().__init__(f"{name} must be {accepted}, not {value!r}")


@dataclass(frozen=True, slots=True)
class Config:
    overrides: Mapping[str, str]
    detector: Detector
    field: str
    cleaning: Options
    skip_fields: frozenset[str]
    report_file: str | None
    max_recovery_size: int
    repair_from: Mapping[str, str]
    repair_pages: bool
    audit: bool
    changes_file: str | None
    changes_limit: int

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Config:
        monitor_thresholds(settings)  # a wrong one is better found now than after the crawl
        return cls(
            overrides=_by_host(settings, "CHARSET_OVERRIDES", resolve_label),
            detector=_detector(settings.get("CHARSET_DETECTOR", "auto")),
            field=field_name(settings),
            cleaning=Options(
                repair=_repairs(settings),
                strip_invisible=_boolean(settings, "CHARSET_STRIP_INVISIBLE"),
                normalization=_normalization(_get(settings, "CHARSET_NORMALIZATION", "NFC")),
                trim=_boolean(settings, "CHARSET_TRIM"),
            ),
            skip_fields=_skip_fields(settings.get("CHARSET_SKIP_FIELDS")),
            report_file=_file(settings, "CHARSET_REPORT_FILE"),
            max_recovery_size=_size(settings, "CHARSET_MAX_RECOVERY_SIZE", MAX_RECOVERY_SIZE),
            repair_from=_by_host(settings, "CHARSET_REPAIR_FROM", repairable),
            repair_pages=_boolean(settings, "CHARSET_REPAIR_PAGES", default=False),
            audit=_boolean(settings, "CHARSET_AUDIT", default=False),
            changes_file=_file(settings, "CHARSET_CHANGES_FILE"),
            changes_limit=_size(settings, "CHARSET_CHANGES_LIMIT", 100_000),
        )

    @property
    def added_field(self) -> str:
        """The field that items get: none in an audit."""
        return "" if self.audit else self.field

    @property
    def repairs(self) -> Repairs:
        """Which misreadings are undone where repair itself was asked for, as by a command."""
        return self.cleaning.repair or True

    def override_for(self, url: str) -> str | None:
        return _for_host(self.overrides, url)

    def stated_for(self, url: str | None) -> Evidence:
        """What the user says has happened to this host's text."""
        return stated(_for_host(self.repair_from, url)) if self.repair_from and url else NO_EVIDENCE


def _for_host(by_host: Mapping[str, str], url: str) -> str | None:
    """The value for the URL's host, or else for its nearest parent domain."""
    host = host_of(url)
    while host and host not in by_host:
        host = host.partition(".")[2]
    return by_host.get(host)


def warn_of_unknown_settings(settings: BaseSettings) -> None:
    for name in settings:
        if isinstance(name, str) and name.startswith("CHARSET_") and name not in NAMES:
            (nearest,) = difflib.get_close_matches(name, NAMES, n=1, cutoff=0)
            logger.warning("%s is no setting of scrapy-charset. Did you mean %s?", name, nearest)


def monitor_thresholds(settings: BaseSettings) -> tuple[float, int]:
    """The share of troubled items, and the number of faults, that a crawl may have."""
    value = settings.get("CHARSET_MAX_TROUBLED_SHARE", 0.01)
    try:
        share = float(value)
    except (TypeError, ValueError):
        share = -1
    if not 0 <= share <= 1:
        raise SettingError("CHARSET_MAX_TROUBLED_SHARE", value, "a number from 0 to 1")
    return share, _size(settings, "CHARSET_MAX_ERRORS", 0)


def require_enabled(settings: BaseSettings) -> None:
    if not _boolean(settings, "CHARSET_ENABLED"):
        raise NotConfigured


def host_of(url: str) -> str:
    try:
        host = (urlsplit(url).hostname or "").strip(".")
        return host if host.isascii() else host.encode("idna").decode()
    except ValueError:
        return ""


def _get(settings: BaseSettings, name: str, default: str) -> Any:
    """Unlike `settings.get`, lets None mean "off"."""
    return settings[name] if name in settings else default  # noqa: SIM401


def _boolean(settings: BaseSettings, name: str, *, default: bool = True) -> bool:
    value = settings.get(name, default)
    try:
        return _BOOLEANS[str(value).strip().lower()]
    except KeyError:
        raise SettingError(name, value, "True or False (or 1 or 0)") from None


def _repairs(settings: BaseSettings) -> Repairs:
    value = settings.get("CHARSET_REPAIR", True)
    if isinstance(value, str) and resolve_label(value) == "utf-8":
        return "utf-8"
    if (chosen := _BOOLEANS.get(str(value).strip().lower())) is None:
        raise SettingError("CHARSET_REPAIR", value, 'True, False or "utf-8"')
    return chosen


def _size(settings: BaseSettings, name: str, default: int) -> int:
    value = settings.get(name, default)
    if not str(value).strip().isdecimal():
        raise SettingError(name, value, "a whole number")
    return int(value)


def _from_json(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _by_host(
    settings: BaseSettings, setting: str, resolve: Callable[[str], str | None]
) -> dict[str, str]:
    value = settings.get(setting)
    parsed = _from_json(value) or {}
    accepted = 'a dict from host to encoding, such as {"example.com": "koi8-r"}'
    if not isinstance(parsed, Mapping):
        raise SettingError(setting, value, accepted)
    overrides = {}
    for name, label in parsed.items():
        plain = isinstance(name, str) and not set(name.removeprefix("*.")) & set("/* ")
        has_port = plain and ":" in name.rpartition("]")[2]
        host = host_of("//" + name.removeprefix("*.")) if plain and not has_port else ""
        if not host:
            raise SettingError(setting, name, f"{accepted}, with bare host names")
        if not isinstance(label, str) or not (encoding := resolve(label)):
            raise SettingError(setting, label, f"{accepted}, with known encodings")
        overrides[host] = encoding
    return overrides


def _detector(value: Any) -> Detector:
    if isinstance(value, str) and value.strip().lower() in ("auto", "charset-normalizer", "none"):
        return cast("Detector", value.strip().lower())
    try:
        function = load_object(value)
        if not callable(function):
            raise TypeError("not callable")
        if inspect.isfunction(function):
            inspect.signature(function).bind(b"")
    except Exception as error:
        accepted = (
            '"auto", "charset-normalizer", "none", or the import path of a function '
            "that takes bytes and returns an encoding"
        )
        raise SettingError("CHARSET_DETECTOR", value, accepted) from error
    return cast("Detector", function)


def field_name(settings: BaseSettings) -> str:
    value = _get(settings, "CHARSET_FIELD", "encoding_used")
    if value in (None, "", False):
        return ""
    if not isinstance(value, str) or not value.isidentifier() or keyword.iskeyword(value):
        raise SettingError("CHARSET_FIELD", value, "a Python identifier, or empty for no field")
    return value


def _normalization(value: Any) -> Form | None:
    if value in (None, "", False):
        return None
    if str(value).upper() not in FORMS:
        raise SettingError("CHARSET_NORMALIZATION", value, '"NFC", "NFKC", or empty for none')
    return cast("Form", value.upper())


def _skip_fields(value: Any) -> frozenset[str]:
    names = value or ()
    if isinstance(names, str):
        names = _from_json(names) if names.lstrip().startswith("[") else names.split(",")
    is_list = isinstance(names, list | tuple | set | frozenset)
    if not is_list or not all(isinstance(name, str) for name in names):
        accepted = "a list of field names, or names separated by commas"
        raise SettingError("CHARSET_SKIP_FIELDS", value, accepted)
    return frozenset(name.strip() for name in names)


def _file(settings: BaseSettings, name: str) -> str | None:
    value = settings.get(name)
    if value and not isinstance(value, str | os.PathLike):
        raise SettingError(name, value, "the path of a file, a feed URI, or empty for none")
    return os.fspath(value) if value else None
