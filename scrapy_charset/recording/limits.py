"""What a result has to admit, in the log and in the report."""

from __future__ import annotations

from collections.abc import Iterable


def what_an_audit_misses(added_fields: Iterable[str]) -> str:
    return (
        "An audit cannot see what a spider or its pipelines do with changed text: a slice, a "
        "selector or a conversion may depend on the old text. Nor does it see what they do with "
        f"a corrected Content-Type, or with our key in response.meta.{_added(added_fields)} "
        "To find out, run: scrapy charset compare --pipelines SPIDER"
    )


def what_compare_missed(added_fields: Iterable[str], skipped_pipelines: bool) -> str:
    pipelines = "Pipelines were not checked: add --pipelines. " * skipped_pipelines
    return f"{pipelines}Only the pages that were crawled are compared.{_added(added_fields)}"


def _added(fields: Iterable[str]) -> str:
    names = " or ".join(sorted(filter(None, fields)))
    return (
        names and f" Every item also gets the field {names}, which a feed or table may not expect."
    )
