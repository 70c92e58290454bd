"""A Spidermon monitor. List `CharsetMonitorSuite` in SPIDERMON_ENGINE_STOP_MONITORS.

It works in SPIDERMON_SPIDER_CLOSE_MONITORS too, but those run before our files are uploaded.
"""

from __future__ import annotations

try:
    from spidermon import Monitor, MonitorSuite
except ImportError as error:
    raise ImportError(
        'scrapy_charset.monitors needs Spidermon: pip install ".[spidermon]"'
    ) from error

from .config import monitor_thresholds
from .recording.stats import PREFIX

__all__ = ["CharsetMonitor", "CharsetMonitorSuite"]


class CharsetMonitor(Monitor):  # type: ignore[misc]
    def _stat(self, key: str) -> int:
        value = self.data.stats.get(PREFIX + key)
        self.assertIsNotNone(value, "scrapy-charset is not switched on in this crawl")
        return int(value)

    def test_few_items_have_lost_or_suspect_text(self) -> None:
        most, _ = monitor_thresholds(self.data.crawler.settings)
        troubled, checked = self._stat("items/troubled"), self._stat("items/checked")
        message = (
            f"{troubled} of {checked} items hold lost or suspect text, "
            f"which is over CHARSET_MAX_TROUBLED_SHARE ({most:g})"
        )
        self.assertTrue(troubled / (checked or 1) <= most, message)

    def test_the_plugin_had_no_faults(self) -> None:
        _, most = monitor_thresholds(self.data.crawler.settings)
        errors = self._stat("errors")
        self.assertTrue(
            errors <= most, f"charset/errors is {errors}, over CHARSET_MAX_ERRORS ({most})"
        )


class CharsetMonitorSuite(MonitorSuite):  # type: ignore[misc]
    monitors = [CharsetMonitor]
