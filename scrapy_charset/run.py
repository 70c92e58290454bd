"""What the components of one crawl share."""

from __future__ import annotations

from typing import Any

from scrapy.crawler import Crawler

from .config import Config, require_enabled, warn_of_unknown_settings
from .items.origins import Origins
from .language import store
from .recording import stats
from .recording.audit import Audit
from .recording.changelog import ChangeLog

_ATTRIBUTE = "_scrapy_charset"


class Run:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.config = Config.from_settings(crawler.settings)
        warn_of_unknown_settings(crawler.settings)
        store.archive()  # a damaged model stops start-up, not every page
        stats.start_at_zero(crawler)
        self.origins = Origins()
        records = self.config.audit or self.config.changes_file
        self.changes = ChangeLog(crawler, self.config) if records else None
        self.audit = Audit(crawler, self.changes) if self.changes and self.config.audit else None

    @classmethod
    def of(cls, crawler: Crawler) -> Run:
        """Raises NotConfigured if the plugin is switched off."""
        require_enabled(crawler.settings)
        if not hasattr(crawler, _ATTRIBUTE):
            setattr(crawler, _ATTRIBUTE, cls(crawler))
        run: Run = getattr(crawler, _ATTRIBUTE)
        return run

    def send(self, signal: object, verdict: type[Exception], **arguments: Any) -> list[Any]:
        """What the handlers return. Their *verdict* is raised; an audit heeds neither."""
        replies = self._crawler.signals.send_catch_log(
            signal, spider=self._crawler.spider, dont_log=verdict, **arguments
        )
        results = [] if self.audit else [result for _, result in replies]
        for result in results:
            if isinstance(error := getattr(result, "value", None), verdict):
                raise error
        return results
