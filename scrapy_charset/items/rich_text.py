"""Telling the runs of formatted text, as APIs give them, from a list of separate records.

`[{"text": "Read the "}, {"text": "manual", "bold": true}]` is one sentence. Most lists of dicts
are records, so it takes more to show that than it does in a list of strings.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise, starmap
from typing import Any

_SPACES = (" ", "\xa0")
_AFTER_A_WORD = (*_SPACES, *".,;:!?)")
_SENTENCE_ENDS = (".", "!", "?")
_MOST_KEYS = 8  # trying every key of a wide and ragged list would be quadratic
# Runs do join signs, and in scripts without capitals words and endings, but not at most joints.
_DOUBTFUL_JOINT = 0.85
_NESTED = "X"  # stands for a run, such as a link, that keeps its text further down


def is_rich_text(members: Sequence[Any]) -> bool:
    """
    >>> is_rich_text([{"t": "12"}, {"t": " views"}]), is_rich_text([{"t": "Red "}, {"t": "Blue"}])
    (True, False)
    """
    if len(members) < 2 or not all(type(member) is dict for member in members):
        return False
    padded = {
        key
        for member in members
        for key, value in member.items()
        if isinstance(value, str) and (value.endswith(_SPACES) or value.startswith(_SPACES))
    }
    keys = [key for key in members[0] | members[1] if key in padded][:_MOST_KEYS]
    return any(_are_runs(_runs(members, key)) for key in keys)


def _runs(members: Sequence[dict[Any, Any]], key: object) -> list[str]:
    values = (member.get(key) for member in members)
    return list(filter(None, (value if isinstance(value, str) else _NESTED for value in values)))


def _are_runs(runs: list[str]) -> bool:
    joints = [(a[-1], b[0]) for a, b in pairwise(runs) if not _are_parted(a, b)]
    glued = sum(starmap(_would_run_together, joints))
    if 2 * (glued + _DOUBTFUL_JOINT * max(0, len(joints) - glued - 1)) >= len(runs) - 1:
        return False
    if any(map(_is_inline, runs, runs[1:], runs[2:])):
        return True
    is_padded = runs[0][0].isspace() or runs[-1].endswith(_SPACES)
    return not is_padded and any(map(_reads_on, runs, runs[1:]))


def _are_parted(left: str, right: str) -> bool:
    return left[-1].isspace() or right[0].isspace() or right.startswith(_AFTER_A_WORD)


def _would_run_together(last: str, first: str) -> bool:
    """As the values of two records do."""
    if first.isalpha() and first.upper() == first.lower():
        return last in _SENTENCE_ENDS
    return first.isalnum() and (last.isalnum() or last in _SENTENCE_ENDS)


def _is_inline(before: str, run: str, after: str) -> bool:
    return before.endswith(_SPACES) and run == run.strip() and after.startswith(_AFTER_A_WORD)


def _reads_on(left: str, right: str) -> bool:
    """One space parts the two, and they are more than a pair of words or of sentences."""
    if left.endswith(_SPACES) == right.startswith(_SPACES):
        return False
    if right.lstrip()[:1].islower() and not left.islower():
        return True
    end = left.rstrip()[-1:]
    return end == ":" or (end not in _SENTENCE_ENDS and len(f"{left}{right}".split()) > 2)
