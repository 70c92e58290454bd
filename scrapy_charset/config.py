"""The settings, parsed once. Each also works as the string that `-s` or Scrapy Cloud gives."""

from __future__ import annotations

import inspect
import json
import keyword
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import urlsplit

from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from .decoding.charsets import resolve_label
from .decoding.detectors import Detector
from .text.clean import FORMS, Options
from .text.normalization import Form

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

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Config:
        return cls(
            overrides=_overrides(settings.get("CHARSET_OVERRIDES")),
            detector=_detector(settings.get("CHARSET_DETECTOR", "auto")),
            field=_field(_get(settings, "CHARSET_FIELD", "encoding_used")),
            cleaning=Options(
                repair=_boolean(settings, "CHARSET_REPAIR"),
                strip_invisible=_boolean(settings, "CHARSET_STRIP_INVISIBLE"),
                normalization=_normalization(_get(settings, "CHARSET_NORMALIZATION", "NFC")),
                trim=_boolean(settings, "CHARSET_TRIM"),
            ),
            skip_fields=_skip_fields(settings.get("CHARSET_SKIP_FIELDS")),
            report_file=_report_file(settings.get("CHARSET_REPORT_FILE")),
            max_recovery_size=_size(settings, "CHARSET_MAX_RECOVERY_SIZE", 32 * 1024 * 1024),
        )

    def override_for(self, url: str) -> str | None:
        """The encoding set for the URL's host, or else for its nearest parent domain."""
        host = host_of(url)
        while host and host not in self.overrides:
            host = host.partition(".")[2]
        return self.overrides.get(host)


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


def _boolean(settings: BaseSettings, name: str) -> bool:
    value = settings.get(name, True)
    try:
        return _BOOLEANS[str(value).strip().lower()]
    except KeyError:
        raise SettingError(name, value, "True or False (or 1 or 0)") from None


def _size(settings: BaseSettings, name: str, default: int) -> int:
    value = settings.get(name, default)
    if not str(value).strip().isdecimal():
        raise SettingError(name, value, "a whole number, or 0 for no limit")
    return int(value)


def _from_json(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _overrides(value: Any) -> dict[str, str]:
    parsed = _from_json(value) or {}
    accepted = 'a dict from host to encoding, such as {"example.com": "koi8-r"}'
    if not isinstance(parsed, Mapping):
        raise SettingError("CHARSET_OVERRIDES", value, accepted)
    overrides = {}
    for name, label in parsed.items():
        plain = isinstance(name, str) and not set(name.removeprefix("*.")) & set("/* ")
        has_port = plain and ":" in name.rpartition("]")[2]
        host = host_of("//" + name.removeprefix("*.")) if plain and not has_port else ""
        if not host:
            raise SettingError("CHARSET_OVERRIDES", name, f"{accepted}, with bare host names")
        if not isinstance(label, str) or not (encoding := resolve_label(label)):
            raise SettingError("CHARSET_OVERRIDES", label, f"{accepted}, with known encodings")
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


def _field(value: Any) -> str:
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


def _report_file(value: Any) -> str | None:
    if value and not isinstance(value, str | os.PathLike):
        raise SettingError("CHARSET_REPORT_FILE", value, "the path of a file, or empty for none")
    return os.fspath(value) if value else None
