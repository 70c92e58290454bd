"""Asking the screen about the table of misreadings, for a string of any length."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from itertools import compress, count
from typing import NamedTuple

from ..language.encodings import (
    UTF8,
    WESTERN,
    byte_numbers,
    reread_as_utf8,
    to_bytes,
    to_text,
)
from ..language.gains import NOISE
from ..language.screen import MOST_CHARACTERS, TextScreen
from . import priors
from .misreadings import DAMAGED, MANGLED, UTF8_AS_MULTI_BYTE, UTF8_AS_WESTERN, Misreading, table
from .proposals import without_outer_marks

_NOT_ASCII = re.compile("[^\x00-\x7f]")
TAILS = to_text(bytes(range(0x80, 0xC0)), WESTERN)  # UTF-8's continuation bytes, so read
# A C1 control, or what two bytes of UTF-8 look like in windows-1252.
_COMMONEST_GARBLE = re.compile(f"[Â-ô\x80-\x9f](?:(?<=[\x80-\x9f])|[{TAILS}\x80-\x9f])")
# Less than this is often valid UTF-8 by chance.
_starts_wide = re.compile(
    r"""
    (?! [\0-\x7f]* [\x80-\u2fff] )                    # the first character beyond ASCII is wide,
    [\0-\x7f]* ( (?P<first>[^\0-\x7f]) [^\0-\x7f] )   # another follows it,
    (?!\1) [^\0-@[-`{-\x7f]                           # and the word goes on, not with a repeat
    """,
    re.VERBOSE,
).match
_starts_like_utf8 = re.compile(rb"[\xc2-\xf4](?:[\x80-\xbf]|\Z)").match


class Screened(NamedTuple):
    sample: str
    unmarked: str  # the same, `without_outer_marks`
    runs: list[str]  # the odd ones, of the piece that looks worst
    worst: int  # its gains
    pieces: list[int]  # and those of every piece that was looked at

    def gain(self, row: Misreading) -> float:
        lanes = _lanes()
        return lanes.gain(self.worst, lanes.lane_of(row))

    def worst_runs(self, row: Misreading) -> list[str]:
        """Those that raised the alarm, the worst first."""
        if len(self.runs) < 2:
            return self.runs
        lanes = _lanes()
        lane = lanes.lane_of(row)
        return sorted(self.runs, key=lambda run: -lanes.change(run, lane))

    def likely(self) -> list[Misreading]:
        """The misreadings that are worth ranking on the sample. MANGLED stands for all damage."""
        lanes = _lanes()
        rows = list(compress(lanes.rows, lanes.alarmed(self.worst)))
        if len(rows) > priors.RIVALS:
            best = (*self.rivals(), UTF8_AS_WESTERN, MANGLED)
            rows = [row for row in rows if row in best]
        # Pairs of bytes hardly tell these encodings apart. Whether the text is valid in them does.
        if not all(byte_numbers(row.read_as) for row in rows):
            rows += [row for row in UTF8_AS_MULTI_BYTE if row not in rows]
        return rows

    def valid(self) -> list[Misreading]:
        """Those with any gain under which the sample is UTF-8 throughout, which is a sign too."""
        lanes = _lanes()
        rows = list(filter(self.is_valid, compress(lanes.rows, lanes.positive(self.worst))))
        if start := _starts_wide(self.unmarked):
            rows += _valid_in_multi_byte(self.unmarked, start["first"])
        return rows

    def is_valid(self, row: Misreading) -> bool:
        if row.written != UTF8 or row.afterwards:
            return False
        return bool(reread_as_utf8(self.unmarked, row.read_as))

    def rivals(self) -> list[Misreading]:
        """The best by the screen, with an alarm or without. A winner has to beat those too."""
        lanes, rows = _lanes(), table()
        found = (row for row in compress(lanes.rows, lanes.positive(self.worst)) if row != MANGLED)
        return sorted(found, key=lambda row: rows[row].prior - self.gain(row))[: priors.RIVALS]

    def is_contradicted(self, row: Misreading) -> bool:
        """Does some piece clearly speak against the misreading?"""
        lanes = _lanes()
        lowest = min(lanes.gain(gains, lanes.lane_of(row)) for gains in self.pieces)
        return lowest < -priors.TELLING_WORD


class _Screen(TextScreen):
    def __init__(self) -> None:
        rows = table()
        self.rows = [row for row in rows if row == MANGLED or row not in DAMAGED]
        self._lane_of = {row: lane for lane, row in enumerate(self.rows)}
        pairs = [(NOISE if row == MANGLED else row.written, row.read_as) for row in self.rows]
        super().__init__({pair: rows[row].bar for pair, row in zip(pairs, self.rows, strict=True)})

    def lane_of(self, row: Misreading) -> int:
        """What has no lane of its own shows as noise."""
        return self._lane_of.get(row, self._lane_of[MANGLED])


_lanes = cache(_Screen)


def may_be_garbled(text: str) -> bool:
    if len(text) > MOST_CHARACTERS:
        return any(map(may_be_garbled, _pieces(text)))
    if (start := _starts_wide(text)) and _valid_in_multi_byte(text, start["first"]):
        return True
    lanes = _lanes()
    runs = lanes.runs(f" {text} ")
    if lanes.are_plain(runs) or not (_COMMONEST_GARBLE.search(text) or lanes.is_alarmed(runs)):
        return False
    return any(lanes.odd(runs))


def _valid_in_multi_byte(text: str, first: str) -> list[Misreading]:
    """Such garble can be all everyday characters, which the screen passes over."""
    return [
        row
        for row in _could_start_utf8(first)
        # Garbled U+FFFD has no text to give back.
        if (undone := reread_as_utf8(text, row.read_as)) and "\ufffd" not in undone
    ]


@lru_cache(maxsize=8192)
def _could_start_utf8(char: str) -> list[Misreading]:
    rows = UTF8_AS_MULTI_BYTE
    return [row for row in rows if _starts_like_utf8(to_bytes(char, row.read_as) or b"")]


def gain(word: str, row: Misreading) -> float:
    lanes = _lanes()
    gains = lanes.gains(lanes.runs(f" {word[:MOST_CHARACTERS]} "))
    return lanes.gain(gains, lanes.lane_of(row))


def screen(text: str) -> Screened:
    """A long string's sample is the piece that looks worst, and others that may speak for it."""
    lanes = _lanes()
    if len(text) <= MOST_CHARACTERS:
        unmarked = without_outer_marks(text)
        gains = lanes.gains(runs := lanes.runs(f" {unmarked} "))
        return Screened(text, unmarked, [*lanes.odd(dict.fromkeys(runs))], gains, [gains])
    pieces = {piece: lanes.gains(_runs(piece)) for piece in _pieces(text) or [""]}

    def badness(piece: str) -> float:
        gains = pieces[piece]
        alarmed = compress(count(), lanes.alarmed(gains))
        return max((lanes.gain(gains, lane) for lane in alarmed), default=0)

    worst = max(pieces, key=badness)
    spread = list(pieces)[:: len(pieces) // priors.SAMPLED_PIECES + 1]
    sample = " ".join(dict.fromkeys([worst, *spread]))
    odd = [*lanes.odd(dict.fromkeys(_runs(worst)))]
    return Screened(sample, without_outer_marks(sample), odd, pieces[worst], [*pieces.values()])


def _runs(text: str) -> list[str]:
    return _lanes().runs(f" {without_outer_marks(text)} ")


def _pieces(text: str) -> list[str]:
    """One from each stretch of a long string: at the commonest garble, else beyond ASCII."""
    reach = MOST_CHARACTERS // 5
    step = max(MOST_CHARACTERS - 2 * reach, len(text) // priors.SCREENED_PIECES)
    pieces = []
    for start in range(0, len(text), step):
        if first := _NOT_ASCII.search(text, start, start + step):
            is_all_seen = step + 2 * reach <= MOST_CHARACTERS
            at = (
                start
                if is_all_seen
                else (_COMMONEST_GARBLE.search(text, start, start + step) or first).start()
            )
            # From the start of a word to the end of one, where the text has spaces.
            begin = text.rfind(" ", max(0, at - reach), at) + 1 or at * (at > reach)
            piece = text[begin : begin + MOST_CHARACTERS]
            end = piece.rfind(" ", MOST_CHARACTERS - reach)
            pieces.append(piece[:end] if end > 0 and len(piece) == MOST_CHARACTERS else piece)
    return pieces
