"""Telling the runs of formatted text, as APIs give them, from a list of separate records.

`[{"text": "Read the "}, {"text": "manual", "bold": true}]` is one sentence. Most lists of dicts
are records, so it takes more to show that than it does in a list of strings.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

_SPACES = (" ", "\xa0")
_AFTER_A_WORD = (*_SPACES, *".,;:!?)")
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
    # Runs share the key of their text. Trying every key of a ragged list would be quadratic.
    keys = padded.intersection([*members[0], *members[1]])
    return any(_are_runs(_runs(members, key)) for key in keys)


def _runs(members: Sequence[dict[Any, Any]], key: object) -> list[str]:
    values = (member.get(key) for member in members)
    return list(filter(None, (value if isinstance(value, str) else _NESTED for value in values)))


def _are_runs(runs: list[str]) -> bool:
    joints = [left[-1] + right[0] for left, right in pairwise(runs)]
    # Scripts without capitals join words and endings with no space.
    glued = sum(joint.isalnum() and joint.upper() != joint.lower() for joint in joints)
    if 2 * glued >= len(joints):
        return False
    if any(map(_is_inline, runs, runs[1:], runs[2:])):
        return True
    is_padded = runs[0][0].isspace() or runs[-1].endswith(_SPACES)
    return not is_padded and any(map(_reads_on, runs, runs[1:]))


def _is_inline(before: str, run: str, after: str) -> bool:
    return before.endswith(_SPACES) and run == run.strip() and after.startswith(_AFTER_A_WORD)


def _reads_on(left: str, right: str) -> bool:
    """One space parts the two, and a small letter shows that the sentence goes on."""
    if left.endswith(_SPACES) == right.startswith(_SPACES):
        return False
    words = left.split()
    follows_a_small_word = len(words) > 1 and words[-1].islower() and left.endswith(_SPACES)
    return follows_a_small_word or (right.lstrip()[:1].islower() and not left.islower())
