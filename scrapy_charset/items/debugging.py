"""Making `scrapy parse --pipelines` and `scrapy check` see the items that a crawl gives.

Both look at a callback's output directly, past the spider middlewares, and `parse` ignores what
the pipelines return.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.http import Response

from .. import compat
from .field import AddedFields, with_field


def support_parse(crawler: Crawler, prepare: Callable[[Any, Response], Any]) -> None:
    """Have `parse` keep our copy of each item, which the later pipelines then edit."""
    command = compat.parse_command_with_pipelines(crawler)
    if command is None:
        return
    run_callback = command.run_callback

    def run_and_prepare(response: Response, *args: Any, **kwargs: Any) -> Any:
        return run_callback(response, *args, **kwargs).addCallback(
            lambda output: [prepare(one, response) for one in output]
        )

    command.run_callback = run_and_prepare


def support_check(added: AddedFields) -> None:
    """Let `@scrapes` find our fields. `check` loads its contracts before any add-on runs."""
    if not any(added) or not os.environ.get("SCRAPY_CHECK"):
        return
    from scrapy.contracts import ContractsManager

    def post_process(contract: Any, output: list[Any]) -> None:
        for name in filter(None, added):
            output = [
                with_field(x, name, None, added) if ItemAdapter.is_item(x) else x for x in output
            ]
        scrapes.post_process(contract, output)

    scrapes: Any = ContractsManager.contracts.get("scrapes")
    if scrapes:
        ContractsManager.contracts["scrapes"] = type(
            scrapes.__name__, (scrapes,), {"post_process": post_process}
        )


def support_check_without_pipelines(crawler: Crawler, added: AddedFields) -> None:
    """Newer Scrapy empties ITEM_PIPELINES for `check`, so see what a crawl would have listed."""
    if not os.environ.get("SCRAPY_CHECK"):
        return
    from scrapy.utils.project import get_project_settings

    settings = get_project_settings()
    crawler.spidercls.update_settings(settings)
    listed = settings.getdict("ITEM_PIPELINES").items()
    if any("CharsetPipeline" in str(key) and order is not None for key, order in listed):
        support_check(added)
