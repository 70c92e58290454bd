"""What a misreading proposes, for `repair.py` to judge."""

from __future__ import annotations

from typing import NamedTuple


class Misreading(NamedTuple):
    written: str
    read_as: str
    afterwards: str = ""

    def __str__(self) -> str:
        then = f", then {self.afterwards}" if self.afterwards else ""
        return f"{self.written} read as {self.read_as}{then}"


class Edit(NamedTuple):
    """A word or so. `before` and `after` are what the model compares: the same bytes, and few."""

    start: int
    end: int
    new: str
    before: str
    after: str
    prior: float = 0.0


class Proposal(NamedTuple):
    misreading: Misreading
    prior: float
    edits: list[Edit]
    is_whole: bool  # does it account for everything beyond ASCII?
    is_lossy: bool = False  # bytes are missing, so it can only show that the text is garbled
