"""The add-on: one setting that switches on every component."""

from __future__ import annotations

from scrapy.settings import BaseSettings

from .config import require_enabled
from .middleware import CharsetMiddleware
from .pipeline import CharsetPipeline
from .stamping import StampMiddleware

# After decompression (590), and before meta refresh (580) reads every page's text.
MIDDLEWARE_PRIORITY = 585


class Addon:
    def update_settings(self, settings: BaseSettings) -> None:
        require_enabled(settings)
        _add(settings, "DOWNLOADER_MIDDLEWARES", CharsetMiddleware, MIDDLEWARE_PRIORITY)
        # First, so that the project's own deduplication and storage see clean text.
        if _add(settings, "ITEM_PIPELINES", CharsetPipeline, _first(settings, "ITEM_PIPELINES")):
            # At the engine's end, so that items made by other spider middlewares pass it too.
            order = _first(settings, "SPIDER_MIDDLEWARES")
            _add(settings, "SPIDER_MIDDLEWARES", StampMiddleware, order)


def _first(settings: BaseSettings, name: str) -> int:
    orders = settings.getdict(name).values()
    return int(min([1, *(order for order in orders if isinstance(order, int | float))])) - 1


def is_component(key: object, component: type) -> bool:
    """Other entries are not imported: that could install a reactor before Scrapy does."""
    paths = (_path(component), f"scrapy_charset.{component.__name__}")
    return key in paths or (isinstance(key, type) and issubclass(key, component))


def _path(component: type) -> str:
    return f"{component.__module__}.{component.__name__}"


def _add(settings: BaseSettings, name: str, component: type, order: int) -> bool:
    """List a component unless the project has. Returns False if the project disabled it."""
    listed, path = settings.getdict(name), _path(component)
    for key, value in listed.items():
        if is_component(key, component):
            return value is not None
    if isinstance(settings[name], BaseSettings):
        settings[name].set(path, order, priority="addon")
    else:
        settings.set(name, {**listed, path: order}, settings.getpriority(name) or "addon")
    return True
