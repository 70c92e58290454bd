"""What decoding a body gives."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Source = Literal["forced", "bom", "header", "meta", "detected", "fallback"]

# These names are stored in report files and request meta: add to them, never rename.
BINARY = "binary"
CESU8 = "cesu-8"
FALSE_BOM = "false-bom"
GZIP = "gzip"
MIXED = "mixed"
RECOVERY_SKIPPED = "recovery-skipped"
REPEATED_BOM = "repeated-bom"
REPLACEMENT_CHARS = "replacement-chars"
TOO_LARGE = "too-large"
TRUNCATED = "truncated"
WRONG_HEADER = "wrong-header"
WRONG_META = "wrong-meta"


class Reading(NamedTuple):
    """A body as it reads in one encoding, or in two."""

    text: str
    encoding: str
    errors: int = 0
    mixed_with: str | None = None


class _Tried(NamedTuple):
    encoding: str
    source: Source
    reason: str | None = None


class Candidate(_Tried):
    """An encoding that was tried. `reason` says why it lost, and is None for the winner.

    `margin` is how many nats more than the winner it cost, or None if an exact step ruled it
    out. It is no fourth member, so that a candidate still unpacks into three.
    """

    margin: float | None = None

    @classmethod
    def ranked(cls, encoding: str, source: Source, reason: str | None, margin: float) -> Candidate:
        candidate = cls(encoding, source, reason)
        candidate.margin = margin
        return candidate

    @property
    def loss(self) -> str:
        by = "" if self.margin is None else f" by {self.margin:g} nats"
        return f"lost{by}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Decoded:
    """The text of a body, and how it was arrived at."""

    text: str = field(repr=False)
    encoding: str
    source: Source
    problems: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    mixed_with: str | None = None
    confidence: float = 1.0

    @property
    def encoding_used(self) -> str:
        """The encoding, followed in brackets by anything that deserves a look."""
        if self.source == "header" and not self.problems:
            return self.encoding
        notes: list[str] = []
        if self.source in ("forced", "detected", "fallback"):
            notes.append(self.source)
        elif self.source == "meta" and WRONG_HEADER in self.problems:
            notes.append("meta override")
        if self.mixed_with:
            notes.append(f"mixed with {self.mixed_with}")
        if REPLACEMENT_CHARS in self.problems:
            notes.append("replacement chars")
        return f"{self.encoding} ({', '.join(notes)})" if notes else self.encoding
