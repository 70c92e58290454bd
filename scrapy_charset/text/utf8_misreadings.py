"""Proposals for UTF-8 that was read as something else, and for what loaders then did to it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product

from ..language.model import least_cost, score
from ..language.screen import codec_of
from ..language.tokens import count_non_ascii
from . import priors
from .codepages import WESTERN, CodePage, code_pages, from_utf8
from .proposals import Edit, Misreading, Proposal

UTF8 = "utf-8"
MULTI_BYTE = ("gbk", "shift_jis", "big5", "euc-kr")
NOT_ASCII_RUN = re.compile("[^\x00-\x7f]+")

_LONGEST_SPAN = 36
_CONTEXT = 14
_SPACE = re.compile("[ \t\r\n]")
_SHORTEST_LOSSY = 4
# Bytes that `strip` and `split` take for white space.
_BLANK_BYTES = (b"\xa0", b"\x85")

_Piece = tuple[int, int, str, float]  # start, end, what it should be, and an extra prior


def _edits(text: str, pieces: Iterable[_Piece]) -> list[Edit]:
    """Join the pieces of one word, and give each span the rest of its word as context."""
    spans: list[_Piece] = []
    for piece in pieces:
        start, end, new, prior = piece
        if spans and start - spans[-1][0] < _LONGEST_SPAN:
            first, last, old, earlier = spans[-1]
            if text[last:start].isascii() and not _SPACE.search(text, last, start):
                spans[-1] = (first, end, old + text[last:start] + new, earlier + prior)
                continue
        spans.append(piece)
    edits = []
    for index, (start, end, new, prior) in enumerate(spans):
        floor = max(start - _CONTEXT, spans[index - 1][1] if index else 0)
        ceiling = min(
            end + _CONTEXT, spans[index + 1][0] if spans[index + 1 : index + 2] else len(text)
        )
        left = _SPACE.split(text[floor:start])[-1]
        right = _SPACE.split(text[end:ceiling], maxsplit=1)[0]
        edits.append(
            Edit(start, end, new, left + text[start:end] + right, left + new + right, prior)
        )
    return edits


def _propose(
    text: str, misreading: Misreading, prior: float, pieces: list[_Piece]
) -> Iterator[Proposal]:
    if pieces:
        covered = sum(count_non_ascii(text[start:end]) for start, end, _, _ in pieces)
        yield Proposal(misreading, prior, _edits(text, pieces), covered == count_non_ascii(text))


def _undone(runs: Iterable[re.Match[str]], undo: Callable[[str], str | None]) -> list[_Piece]:
    return [(*run.span(), new, 0.0) for run in runs if (new := undo(run[0])) is not None]


def in_code_page(text: str, page: CodePage) -> Iterator[Proposal]:
    whole = _undone(page.run.finditer(text), page.undo)
    yield from _propose(text, Misreading(UTF8, page.name), page.prior, whole)
    if page.damaged_run and (len(whole) > 1 or page.name == WESTERN):
        pieces = _with_lost_bytes(text, page, page.damaged_run)
        if any(prior for *_, prior in pieces):
            misreading = Misreading(UTF8, page.name, "trimmed or its spaces collapsed")
            prior = page.prior + priors.ONLY_LOST_BYTES * (not whole)
            if not whole and all(_erases_a_word(text, piece) for piece in pieces):
                prior += priors.ONLY_ERASED_WORDS
            yield from _propose(text, misreading, prior, pieces)


def _erases_a_word(text: str, piece: _Piece) -> bool:
    """Less text always costs less, but a letter on its own may head an index."""
    start, _, new, _ = piece
    return new.isspace() and not text[start - 1 : start].strip()


def _with_lost_bytes(text: str, page: CodePage, pattern: re.Pattern[str]) -> list[_Piece]:
    def undone(part: str) -> str:
        return page.run.sub(lambda run: page.undo(run[0]) or run[0], part)

    pieces: list[_Piece] = []
    for run in pattern.finditer(text):
        start, end = run.span()
        if not run[1]:
            pieces += _undone([run], page.undo)
        elif choices := _restorations(run[1], page, text[end : end + 1]):
            left = undone(_SPACE.split(text[max(0, start - _CONTEXT) : start])[-1])
            right = undone(_SPACE.split(text[end : end + _CONTEXT], maxsplit=1)[0])
            new = min(
                choices, key=lambda c: choices[c] + least_cost(score((left + c + right).split(" ")))
            )
            pieces.append((start, end, new, priors.LOST_BYTE + choices[new]))
    return pieces


def _restorations(damaged: str, page: CodePage, following: str) -> dict[str, float]:
    """What a character with one lost byte could have been, each with an extra prior."""
    data = page.encode(damaged) or b""
    choices: dict[str, float] = {}
    for extra, byte in zip((0.0, 2.0), _BLANK_BYTES, strict=True):
        if data.count(b" ") == 1:
            char = from_utf8(data.replace(b" ", byte))
        else:
            char = None if following else from_utf8(data + byte)
        if char:
            choices[char] = extra
            # The space may stand for both the byte and the end of the word.
            if data.endswith(b" ") and following.strip() and not char.isspace():
                choices[char + " "] = extra
    return choices


@cache
def _lower_cased_run() -> re.Pattern[str]:
    page = code_pages()[WESTERN]
    tail, leads = f"[{page.tails}ÿ]", page.between(0xC2, 0xDF).lower()
    return re.compile(f"{page.sequence(tail)}|[{leads}]{tail}")


def lower_cased(text: str) -> Iterator[Proposal]:
    page = code_pages()[WESTERN]

    if text.islower() and not page.undo(text):
        misreading = Misreading(UTF8, WESTERN, "lower-cased")
        pieces: list[_Piece] = []
        for run in _lower_cased_run().finditer(text):
            start, end = run.span()
            lead, tails = run[0][0], run[0][1:]
            lead = lead.upper() if len(tails) == 1 and lead != "ß" else lead
            # š, œ and ž may have been capitals, which are other bytes.
            cases = ({tail, tail.upper()} & set(page.tails) for tail in tails)
            spellings = ("".join(chars) for chars in product([lead], *cases))
            if choices := sorted(char.lower() for char in map(page.undo, spellings) if char):
                left = (
                    pieces[-1][2]
                    if pieces and pieces[-1][1] == start
                    else text[start - 1 : start].strip()
                )
                new = min(choices, key=lambda char: least_cost(score([left + char])))
                pieces.append((start, end, new, 0.0))
        yield from _propose(text, misreading, page.prior + priors.LOWER_CASED, pieces)


def valid_start(run: str, encoding: str) -> tuple[str, bool]:
    """As much of a run as is UTF-8 in disguise, and whether that is all of it."""
    codec = codec_of(encoding)
    try:
        data, is_all = run.encode(codec), True
    except UnicodeEncodeError as error:
        data, is_all = run[: error.start].encode(codec), False
    try:
        return data.decode(), is_all
    except UnicodeDecodeError as error:
        return data[: error.start].decode(), False


def is_telling(start: str, is_all: bool) -> bool:
    return is_all or len(start) >= _SHORTEST_LOSSY


def in_multi_byte(text: str, encoding: str) -> Iterator[Proposal]:
    pieces: list[_Piece] = []
    long: list[Edit] = []
    is_whole, is_lossy = True, False
    for run in NOT_ASCII_RUN.finditer(text):
        (start, end), (new, is_all) = run.span(), valid_start(run[0], encoding)
        is_whole &= is_all
        if is_all and end - start <= _LONGEST_SPAN:
            pieces.append((start, end, new, 0.0))
        elif is_telling(new, is_all):  # judged by its start
            is_lossy |= not is_all
            judged = new[:_CONTEXT].encode().decode(codec_of(encoding), "ignore")
            long.append(Edit(start, end, new, judged, new[:_CONTEXT]))
    if edits := sorted(_edits(text, pieces) + long):
        misreading = Misreading(UTF8, encoding)
        yield Proposal(misreading, priors.UTF8_AS_MULTI_BYTE, edits, is_whole, is_lossy)
