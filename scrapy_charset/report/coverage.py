"""How much of a spider was checked, as the opening and closing lines of its crawls tell."""

from __future__ import annotations

from typing import Any

from .verdicts import counted

_MOST_NOTES = 10
_LONGEST_NOTE = 500
_UNFINISHED = "has no closing line: it was killed or is still running, or the file is cut"


class Coverage:
    def __init__(self) -> None:
        self.pages = self.items = self.opened = self.closed = 0
        self.unreached = ""  # callbacks that `compare` saw named in requests, but never run
        self._has_items = False
        self._failure: str | None = None
        self._notes: dict[str, None] = {}

    def close(self, closed: dict[str, Any]) -> None:
        self.closed += 1
        self.pages += closed["pages"]
        self.items += closed["items"]
        reason = closed.get("finish_reason")
        if closed.get("unchecked"):
            self.fail(closed["unchecked"])
        elif not closed["items"]:
            self.fail(f"no item came from {counted(closed['pages'], 'page{s}')} ({reason})")
        else:
            self._has_items = True
            self.unreached = ", ".join(closed.get("unreached", ()))[:_LONGEST_NOTE]
            if reason and reason != "finished":
                self._note(f"The crawl ended early: {reason}.")
        for note in closed.get("notes", ()):
            self._note(note)

    def fail(self, reason: str) -> None:
        self._failure = reason[:_LONGEST_NOTE]

    def _note(self, note: str) -> None:
        if len(self._notes) < _MOST_NOTES:
            self._notes[note[:_LONGEST_NOTE]] = None

    @property
    def is_unfinished(self) -> bool:
        return self.opened > self.closed

    @property
    def unchecked(self) -> str | None:
        """Why nothing is known. Files from before closing lines existed are taken as they are."""
        if self._has_items:
            return None
        return f"its crawl {_UNFINISHED}" if self.is_unfinished else self._failure

    @property
    def notes(self) -> list[str]:
        notes = list(self._notes)
        if self._has_items and self.is_unfinished:
            notes.append(f"One of its crawls {_UNFINISHED}.")
        if self._has_items and self._failure:
            notes.append(f"One of its crawls was not checked: {self._failure}.")
        return notes

    def describe(self, reported_pages: int) -> str:
        if self.closed:
            return f"{counted(self.pages, 'page{s}')}, {counted(self.items, 'item{s}')}"
        return counted(reported_pages, "page{s}") if reported_pages else "unknown"
