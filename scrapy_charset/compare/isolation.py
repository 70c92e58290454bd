"""The settings of a run: the project's own, without their side effects, and with our hooks."""

from __future__ import annotations

import re
from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from .. import compat
from ..addon import Addon, is_component
from ..pipeline import CharsetPipeline
from . import hooks
from .runs import Trial
from .witness import Witness

# Above the project, the spider, other add-ons and the command line.
_PRIORITY = 1000
_LAST = 1_000_000
_NO_SIDE_EFFECTS = {
    "CHARSET_AUDIT": False,
    "CHARSET_CHANGES_FILE": None,
    "CHARSET_REPORT_FILE": None,
    "HTTPCACHE_ENABLED": False,
    "HTTPCACHE_EXPIRATION_SECS": 0,
    # What these see in a trial, they would skip in the next real crawl.
    "CRAWL_ONCE_ENABLED": False,
    "DELTAFETCH_ENABLED": False,
    "SCRAPY_POET_CACHE": None,  # it would answer every replay with the crawl's own inputs
    "SCHEDULER": hooks.Scheduler,
    "STATS_CLASS": default_settings.STATS_CLASS,
    "LOG_FORMATTER": default_settings.LOG_FORMATTER,
}
# One page at a time, so that every replay has the same order.
_IN_ORDER = {
    "CONCURRENT_REQUESTS": 1,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,  # `hooks.Deck` waits for each page instead
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
}
# Feeds, mail, consoles and monitors are extensions too, and all those are dropped.
_HARMLESS_EXTENSIONS = r"scrapy\.extensions\.(corestats|spiderstate)\."
# A project's own throttle may be all that keeps it polite.
_EXTENSIONS_OF_A_CRAWL = rf"{_HARMLESS_EXTENSIONS}|scrapy\.extensions\.closespider\.|.*throttle"


class Unsafe(Exception):
    """Running the spider would take from real crawls."""


def isolate(crawler: Crawler, trial: Trial, witness: Witness) -> None:
    class Isolation:
        """The last add-on, which sees the settings as the spider and the others left them."""

        def update_settings(self, settings: BaseSettings) -> None:
            _drop_side_effects(settings, trial)
            witness.outcome.skipped_extensions = _drop_extensions(settings, trial)
            if not trial.job.pipelines:
                witness.outcome.skipped_pipelines = _drop_pipelines(settings)
            if trial.mode == "on":
                Addon().update_settings(settings)
            if trial.job.pipelines:
                _tap_last_pipeline(settings)
            _set_pace(settings, trial)
            _add(settings, "EXTENSIONS", {hooks.Connector: 0})
            _add(settings, "SPIDER_MIDDLEWARES", {hooks.Start: -_LAST})
            _add(settings, "DOWNLOADER_MIDDLEWARES", {hooks.Entrance: -_LAST, hooks.Exit: _LAST})

    if any(base.__module__.startswith("scrapy_redis.") for base in crawler.spidercls.__mro__):
        raise Unsafe(
            "it was not run, since it would use up the start URLs that are queued in Redis"
        )
    hooks.Deck.current = hooks.Deck(trial, witness)
    witness.outcome.opts_out = _opts_out(crawler.settings)
    chosen = {remedy.name: remedy.value for remedy in trial.remedies if not remedy.is_meta}
    crawler.settings.setdict({**chosen, "CHARSET_ENABLED": trial.mode == "on"}, _PRIORITY)
    _add(crawler.settings, "ADDONS", {Isolation: _LAST})
    compat.silence_mail()


def _opts_out(settings: BaseSettings) -> bool:
    is_own = settings.getpriority("CHARSET_ENABLED") == SETTINGS_PRIORITIES["spider"]
    return is_own and not settings.getbool("CHARSET_ENABLED")


def _add(settings: BaseSettings, name: str, components: dict[Any, float]) -> None:
    settings.set(name, {**settings.getdict(name), **components}, _PRIORITY)


def _drop_side_effects(settings: BaseSettings, trial: Trial) -> None:
    settings.setdict(_NO_SIDE_EFFECTS, _PRIORITY)
    if settings.get("JOBDIR"):  # the spider may rely on `state`
        settings.set("JOBDIR", str(trial.folder / "job"), _PRIORITY)
    if not _name(settings["DUPEFILTER_CLASS"]).startswith("scrapy."):  # it may be shared, in Redis
        settings.set("DUPEFILTER_CLASS", default_settings.DUPEFILTER_CLASS, _PRIORITY)


def _drop_extensions(settings: BaseSettings, trial: Trial) -> list[str]:
    """Returns the names of those that are not Scrapy's own."""
    kept = _EXTENSIONS_OF_A_CRAWL if trial.mode == "record" else _HARMLESS_EXTENSIONS
    dropped = []
    for name in ("EXTENSIONS_BASE", "EXTENSIONS"):
        if name not in trial.job.settings:  # `-s` keeps what a spider cannot do without
            listed = settings.getdict(name).items()
            harmless = {key: order for key, order in listed if re.match(kept, _name(key))}
            settings.set(name, harmless, _PRIORITY)
            dropped += [key for key, order in listed if order is not None and key not in harmless]
    others = (key for key in dropped if not _name(key).startswith(("scrapy.", "scrapy_charset.")))
    return [getattr(key, "__name__", key).rpartition(".")[2] for key in others]


def _drop_pipelines(settings: BaseSettings) -> bool:
    """Returns True if there were any."""
    listed = settings.getdict("ITEM_PIPELINES")
    ours = {key: order for key, order in listed.items() if is_component(key, CharsetPipeline)}
    settings.set("ITEM_PIPELINES", ours, _PRIORITY)
    return any(order is not None for key, order in listed.items() if key not in ours)


def _tap_last_pipeline(settings: BaseSettings) -> None:
    orders = settings.getdict("ITEM_PIPELINES").values()
    last = max((order for order in orders if isinstance(order, int | float)), default=0)
    _add(settings, "ITEM_PIPELINES", {hooks.Tap: last - 0.001})


def _set_pace(settings: BaseSettings, trial: Trial) -> None:
    if trial.mode != "record":
        settings.setdict(_IN_ORDER, _PRIORITY)
        return
    # With many at once, the first listings would use up the pages before any item is reached.
    few = max(1, trial.job.pages // 10)
    settings.set(
        "CONCURRENT_REQUESTS", min(few, settings.getint("CONCURRENT_REQUESTS") or few), _PRIORITY
    )


def _name(component: Any) -> str:
    """Without importing it, which could install a reactor before Scrapy does."""
    if isinstance(component, str):
        return component.lower()
    return f"{component.__module__}.{component.__name__}".lower()
