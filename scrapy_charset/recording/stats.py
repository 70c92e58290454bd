"""The crawl's counters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, get_args

from ..decoding.result import Source
from ..language.encodings import is_whatwg
from .changes import KINDS

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from ..items.walk import Finding

PREFIX = "charset/"
_COUNTERS = (
    *(f"source/{source}" for source in get_args(Source)),
    *(f"changes/{kind}" for kind in KINDS),
    *("overrides", "fallbacks", "mixed", "replacement_chars", "truncated", "binary", "gunzipped"),
    *("too_large", "recovery_skipped", "pages/repaired", "items/checked", "items/troubled"),
    *("strings/repaired", "strings/replacement_chars", "strings/suspect", "strings/normalized"),
    *("strings/trimmed", "strings/unescaped", "invisible_removed", "too_deep", "workarounds"),
    *("changes/omitted", "errors"),
)
_PROBLEMS = {"lost": "strings/replacement_chars", "suspect": "strings/suspect"}


def start_at_zero(crawler: Crawler) -> None:
    """Spidermon's stat monitors fail on a missing key."""
    for key in _COUNTERS:
        count(crawler, key, 0)


def count(crawler: Crawler, key: str, amount: int = 1) -> None:
    assert crawler.stats is not None
    crawler.stats.inc_value(PREFIX + key, amount)


@cache
def page_keys(source: str, encoding: str) -> tuple[str, str]:
    name = encoding if is_whatwg(encoding) else "other"
    return f"{PREFIX}source/{source}", f"{PREFIX}encoding/{name}"


def count_findings(
    inc_value: Callable[[str, int], None], findings: list[Finding]
) -> tuple[str, ...]:
    """Returns what is still wrong with their item."""
    amounts: dict[str, int] = defaultdict(int)
    for _, _, cleaned in findings:
        if cleaned.layers:
            amounts["strings/repaired"] += 1
        if "\ufffd" in cleaned.text:
            amounts["strings/replacement_chars"] += 1
        if cleaned.suspect:
            amounts["strings/suspect"] += 1
        if cleaned.normalized:
            amounts["strings/normalized"] += 1
        if cleaned.trimmed:
            amounts["strings/trimmed"] += 1
        if cleaned.unescaped:
            amounts["strings/unescaped"] += 1
        if cleaned.invisible:
            amounts["invisible_removed"] += cleaned.invisible
    problems = tuple([name for name, key in _PROBLEMS.items() if key in amounts])
    if problems:
        amounts["items/troubled"] = 1
    for key, amount in amounts.items():
        inc_value(PREFIX + key, amount)
    return problems
