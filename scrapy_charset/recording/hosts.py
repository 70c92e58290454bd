"""The table of troubled hosts that ends a crawl's log, kept in bounded memory."""

from __future__ import annotations

from dataclasses import dataclass

from ..decoding.declarations import Labels
from ..decoding.result import (
    BINARY,
    GZIP,
    RECOVERY_SKIPPED,
    REPEATED_BOM,
    TOO_LARGE,
    TRUNCATED,
    Decoded,
)
from ..printable import printable, table

MOST_TRACKED = 2000
MOST_SHOWN = 10
_NOT_IN_ENCODING_USED = (BINARY, GZIP, RECOVERY_SKIPPED, REPEATED_BOM, TOO_LARGE, TRUNCATED)


@dataclass(slots=True)
class _Tally:
    example: str
    pages: int = 0


class HostTable:
    def __init__(self) -> None:
        self._tallies: dict[tuple[str, str, str], _Tally] = {}
        self._pages = 0

    def add(self, host: str, url: str, labels: Labels, decoded: Decoded) -> None:
        claims = (f"{place} {label}" for place, label in labels._asdict().items() if label)
        remarks = [problem for problem in decoded.problems if problem in _NOT_IN_ENCODING_USED]
        key = (
            printable(host, 60),
            printable(", ".join(claims), 60) or "nothing",
            ", ".join([decoded.encoding_used, *remarks]),
        )
        if key not in self._tallies:
            if len(self._tallies) >= MOST_TRACKED:
                self._tallies = dict(self._worst(MOST_TRACKED // 2))
            self._tallies[key] = _Tally(printable(url, 200))
        self._tallies[key].pages += 1
        self._pages += 1

    def _worst(self, count: int) -> list[tuple[tuple[str, str, str], _Tally]]:
        return sorted(self._tallies.items(), key=lambda entry: -entry[1].pages)[:count]

    def render(self) -> str:
        """The table, or an empty string if all was well."""
        if not self._pages:
            return ""
        rows = [(*key, str(tally.pages), tally.example) for key, tally in self._worst(MOST_SHOWN)]
        heading = ("host", "claimed", "really was", "pages", "example")
        return f"Pages with encoding trouble: {self._pages}. The worst hosts:\n" + table(
            [heading, *rows]
        )
