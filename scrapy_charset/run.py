"""What the components of one crawl share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from scrapy.crawler import Crawler
from scrapy.signals import spider_opened
from twisted.python.failure import Failure

from .config import Config, require_enabled, warn_of_unknown_settings
from .items.exporters import keep_rows
from .items.field import AddedFields
from .items.origins import Origins
from .language import store
from .recording.audit import Audit
from .recording.observer import Observer
from .response.withholding import Withholding

_ATTRIBUTE = "_scrapy_charset"
_MakeObserver = Callable[[Crawler, Config], Observer]


class Run:
    def __init__(self, crawler: Crawler, observer: _MakeObserver = Observer) -> None:
        self._crawler = crawler
        self.config = Config.from_settings(crawler.settings)
        warn_of_unknown_settings(crawler.settings)
        store.archive()  # a damaged model stops start-up, not every page
        self.origins = Origins(crawler.settings.getint("CONCURRENT_ITEMS"))
        self.withholding = Withholding(crawler.spidercls, is_asked_for=not self.config.adds_meta)
        self.has_stamper = self.has_pipeline = False
        self.applies = not self.config.audit
        names = (self.config.field, self.config.originals_field)
        self.added = AddedFields(*names) if self.applies else AddedFields()
        self.observer = (observer if self.applies else Audit)(crawler, self.config)
        if self.applies:
            crawler.signals.connect(self._keep_rows, spider_opened)

    def _keep_rows(self) -> None:
        keep_rows(self._crawler)

    @classmethod
    def of(cls, crawler: Crawler, observer: _MakeObserver = Observer) -> Run:
        """Raises NotConfigured if the plugin is off. The first caller chooses the observer."""
        require_enabled(crawler.settings)
        if not hasattr(crawler, _ATTRIBUTE):
            setattr(crawler, _ATTRIBUTE, cls(crawler, observer))
        run: Run = getattr(crawler, _ATTRIBUTE)
        return run

    def send(self, signal: object, verdict: type[Exception], **arguments: Any) -> list[Any]:
        """What the handlers return. Their *verdict* is raised; an audit heeds neither."""
        replies = self._crawler.signals.send_catch_log(
            signal, spider=self._crawler.spider, dont_log=verdict, **arguments
        )
        for _, reply in replies:
            if isinstance(reply, Failure):
                # Its frames would keep the response alive, in a cycle.
                reply.cleanFailure()  # type: ignore[no-untyped-call]
        results = [result for _, result in replies] if self.applies else []
        for result in results:
            if isinstance(error := getattr(result, "value", None), verdict):
                raise error
        return results
