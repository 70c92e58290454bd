"""A progress bar, on a terminal only."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .tally import Tally


@contextmanager
def progress_bar(total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    if not sys.stderr.isatty():
        yield lambda size: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, unit_scale=True, leave=False) as bar:
        yield bar.update


def counting_rows(outputs: Iterator[Any], tally: Tally, total: int | None) -> Iterator[Any]:
    with progress_bar(total, " rows") as advance:
        shown = 0
        for output in outputs:
            advance(tally.rows - shown)
            shown = tally.rows
            yield output
