"""The crawl's counters."""

from __future__ import annotations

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
    *("strings/trimmed", "invisible_removed", "too_deep", "workarounds", "changes/omitted"),
    "errors",
)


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
    results = [finding.cleaned for finding in findings]
    amounts = {
        "strings/repaired": sum(bool(result.layers) for result in results),
        "strings/replacement_chars": sum("\ufffd" in result.text for result in results),
        "strings/suspect": sum(bool(result.suspect) for result in results),
        "strings/normalized": sum(result.normalized for result in results),
        "strings/trimmed": sum(result.trimmed for result in results),
        "invisible_removed": sum(result.invisible for result in results),
    }
    found = {"lost": amounts["strings/replacement_chars"], "suspect": amounts["strings/suspect"]}
    problems = tuple(name for name, amount in found.items() if amount)
    for key, amount in {**amounts, "items/troubled": int(bool(problems))}.items():
        if amount:
            inc_value(PREFIX + key, amount)
    return problems
