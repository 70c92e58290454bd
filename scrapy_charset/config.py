"""The settings, parsed once. Each also works as the string that `-s` or Scrapy Cloud gives."""

from __future__ import annotations

import difflib
import inspect
import keyword
import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from . import values
from .decoding.detectors import Detector
from .decoding.resolve import MAX_RECOVERY_SIZE
from .language.encodings import resolve_label
from .reflection import signature
from .text.clean import Options, Repairs
from .text.evidence import NO_EVIDENCE, Evidence, repairable, stated
from .values import SettingError as SettingError
from .values import Steps

logger = logging.getLogger(__name__)

NAMES = tuple(
    f"CHARSET_{name}"
    for name in (
        *("AUDIT", "CHANGES_FILE", "CHANGES_LIMIT", "DETECTOR", "ENABLED", "FIELD", "FIELD_STEPS"),
        *("HOST_STEPS", "MAX_ERRORS", "MAX_RECOVERY_SIZE", "MAX_TROUBLED_SHARE", "META"),
        *("NORMALIZATION", "ORIGINALS_FIELD", "OVERRIDES", "REPAIR", "REPAIR_FROM", "REPAIR_PAGES"),
        *("REPORT_FILE", "REWRITE_BODIES", "SKIP_FIELDS", "STRIP_INVISIBLE", "TRIM", "UNESCAPE"),
    )
)

_Value = TypeVar("_Value")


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
    field_steps: Mapping[str, Steps]
    host_steps: Mapping[str, Steps]
    originals_field: str
    rewrite_bodies: bool
    adds_meta: bool

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Config:
        monitor_thresholds(settings)  # a wrong one is better found now than after the crawl
        return cls(
            overrides=_encodings_by_host(settings, "CHARSET_OVERRIDES", resolve_label),
            detector=_detector(settings.get("CHARSET_DETECTOR", "auto")),
            field=field_name(settings),
            cleaning=Options(
                repair=values.repairs("CHARSET_REPAIR", settings.get("CHARSET_REPAIR", True)),
                strip_invisible=_boolean(settings, "CHARSET_STRIP_INVISIBLE"),
                normalization=values.normalization(
                    "CHARSET_NORMALIZATION", _get(settings, "CHARSET_NORMALIZATION", "NFC")
                ),
                trim=_boolean(settings, "CHARSET_TRIM"),
                unescape=_boolean(settings, "CHARSET_UNESCAPE", default=False),
            ),
            skip_fields=_skip_fields(settings.get("CHARSET_SKIP_FIELDS")),
            report_file=_file(settings, "CHARSET_REPORT_FILE"),
            max_recovery_size=_size(settings, "CHARSET_MAX_RECOVERY_SIZE", MAX_RECOVERY_SIZE),
            repair_from=_encodings_by_host(settings, "CHARSET_REPAIR_FROM", repairable),
            repair_pages=_boolean(settings, "CHARSET_REPAIR_PAGES", default=False),
            audit=_boolean(settings, "CHARSET_AUDIT", default=False),
            changes_file=_file(settings, "CHARSET_CHANGES_FILE"),
            changes_limit=_size(settings, "CHARSET_CHANGES_LIMIT", 100_000),
            field_steps=_steps_by(settings, "CHARSET_FIELD_STEPS", "field", "code"),
            host_steps=_host_steps(settings),
            originals_field=originals_field_name(settings),
            rewrite_bodies=_boolean(settings, "CHARSET_REWRITE_BODIES"),
            adds_meta=_boolean(settings, "CHARSET_META"),
        )

    @property
    def repairs(self) -> Repairs:
        """Which misreadings are undone where repair itself was asked for, as by a command."""
        return self.cleaning.repair or True

    def is_too_large_to_recover(self, body: bytes) -> bool:
        return 0 < self.max_recovery_size < len(body)

    def override_for(self, url: str) -> str | None:
        return _for_host(self.overrides, url)

    def stated_for(self, url: str | None) -> Evidence:
        """What the user says has happened to this host's text."""
        return stated(_for_host(self.repair_from, url)) if self.repair_from and url else NO_EVIDENCE

    def steps_for(self, url: str, meta: Mapping[str, Any]) -> Steps:
        """What a page's host and its request change about the cleaning."""
        steps = (self.host_steps and _for_host(self.host_steps, url)) or {}
        if (own := meta.get(values.STEPS_KEY)) is None:
            return steps
        return {**steps, **values.steps_or_none(f"the meta key {values.STEPS_KEY}", own)}


def _for_host(by_host: Mapping[str, _Value], url: str) -> _Value | None:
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


def is_enabled(settings: BaseSettings) -> bool:
    return _boolean(settings, "CHARSET_ENABLED")


def require_enabled(settings: BaseSettings) -> None:
    if not is_enabled(settings):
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
    return values.boolean(name, settings.get(name, default))


def _size(settings: BaseSettings, name: str, default: int) -> int:
    value = settings.get(name, default)
    if not str(value).strip().isdecimal():
        raise SettingError(name, value, "a whole number")
    return int(value)


def _encodings_by_host(
    settings: BaseSettings, setting: str, resolve: Callable[[str], str | None]
) -> dict[str, str]:
    value = settings.get(setting)
    parsed = values.from_json(value) or {}
    accepted = 'a dict from host to encoding, such as {"example.com": "koi8-r"}'
    if not isinstance(parsed, Mapping):
        raise SettingError(setting, value, accepted)
    encodings = {}
    for name, label in parsed.items():
        host = _bare_host(setting, name, accepted)
        if not isinstance(label, str) or not (encoding := resolve(label)):
            raise SettingError(setting, label, f"{accepted}, with known encodings")
        encodings[host] = encoding
    return encodings


def _bare_host(setting: str, name: object, accepted: str) -> str:
    bare = name.removeprefix("*.") if isinstance(name, str) else ""
    has_port = ":" in bare.rpartition("]")[2]
    if has_port or set(bare) & set("/* ") or not (host := host_of(f"//{bare}")):
        raise SettingError(setting, name, f"{accepted}, with bare host names")
    return host


def _steps_by(settings: BaseSettings, setting: str, scope: str, example: str) -> dict[str, Steps]:
    value = settings.get(setting)
    parsed = {} if value in (None, "") else values.from_json(value)
    if not isinstance(parsed, Mapping) or not all(key and isinstance(key, str) for key in parsed):
        in_json = f'{{"{example}": {{"trim": false}}}}'
        raise SettingError(setting, value, f"a dict from {scope} to steps, in JSON {in_json}")
    return {key: values.steps(f"{setting}[{key!r}]", steps) for key, steps in parsed.items()}


def _host_steps(settings: BaseSettings) -> dict[str, Steps]:
    """Each host's own steps, on top of those of its parent domains."""
    setting = "CHARSET_HOST_STEPS"
    own = {
        _bare_host(setting, name, "a dict from host to steps"): steps
        for name, steps in _steps_by(settings, setting, "host", "example.com").items()
    }
    merged: dict[str, Steps] = {}
    for host in sorted(own, key=len):
        merged[host] = {**(_for_host(merged, f"//{host}") or {}), **own[host]}
    return merged


def _detector(value: Any) -> Detector:
    if isinstance(value, str) and value.strip().lower() in ("auto", "charset-normalizer", "none"):
        return cast("Detector", value.strip().lower())
    try:
        function = load_object(value)
        if not callable(function):
            raise TypeError("not callable")
        if inspect.isfunction(function):
            signature(function).bind(b"")
    except Exception as error:
        accepted = (
            '"auto", "charset-normalizer", "none", or the import path of a function '
            "that takes bytes and returns an encoding"
        )
        raise SettingError("CHARSET_DETECTOR", value, accepted) from error
    return cast("Detector", function)


def field_name(settings: BaseSettings) -> str:
    return _identifier(settings, "CHARSET_FIELD", "encoding_used")


def originals_field_name(settings: BaseSettings) -> str:
    name = _identifier(settings, "CHARSET_ORIGINALS_FIELD", "")
    if name and name == field_name(settings):
        raise SettingError("CHARSET_ORIGINALS_FIELD", name, "another name than CHARSET_FIELD")
    return name


def _identifier(settings: BaseSettings, name: str, default: str) -> str:
    value = _get(settings, name, default)
    if _is_off(value):
        return ""
    if not isinstance(value, str) or not value.isidentifier() or keyword.iskeyword(value):
        raise SettingError(name, value, "a Python identifier, or empty for no field")
    return value


def _skip_fields(value: Any) -> frozenset[str]:
    names = value or ()
    if isinstance(names, str):
        names = values.from_json(names) if names.lstrip().startswith("[") else names.split(",")
    is_list = isinstance(names, list | tuple | set | frozenset)
    if not is_list or not all(isinstance(name, str) for name in names):
        accepted = "a list of field names, or names separated by commas"
        raise SettingError("CHARSET_SKIP_FIELDS", value, accepted)
    return frozenset(name.strip() for name in names)


def _file(settings: BaseSettings, name: str) -> str | None:
    value = settings.get(name)
    if not value or _is_off(value):
        return None
    if not isinstance(value, str | os.PathLike):
        raise SettingError(name, value, "the path of a file, a feed URI, or empty for none")
    return os.fspath(value)


def _is_off(value: object) -> bool:
    """`-s` gives None and False as strings."""
    return value in ("", 0) or str(value).lower() in ("none", "false")
