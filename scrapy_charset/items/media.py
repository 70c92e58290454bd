"""The fields from which Scrapy's files and images pipelines read their URLs."""

from __future__ import annotations

from collections.abc import Iterable

from scrapy.settings import BaseSettings

# A subclass's own setting has its name in front.
_SETTINGS = ("FILES_URLS_FIELD", "IMAGES_URLS_FIELD")
_ATTRIBUTES = ("files_urls_field", "images_urls_field")


def url_fields(settings: BaseSettings, pipelines: Iterable[object]) -> set[str]:
    names = [
        *("file_urls", "image_urls"),
        *(settings[name] for name in settings if str(name).endswith(_SETTINGS)),
        *(getattr(pipeline, name, None) for pipeline in pipelines for name in _ATTRIBUTES),
    ]
    return {name for name in names if isinstance(name, str)}
