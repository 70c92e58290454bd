"""Proposals for legacy text that was read in another legacy encoding."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache

from ..language import screen
from ..language.screen import characters, codec_of
from ..language.tokens import is_list
from . import priors
from .codepages import WESTERN, code_pages
from .proposals import Edit, Misreading, Proposal

LATIN = ("windows-1250", "iso-8859-2", "windows-1254", "windows-1257")
_OTHER_SCRIPTS = (
    *("windows-1251", "koi8-r", "koi8-u", "ibm866", "iso-8859-5", "windows-1253", "iso-8859-7"),
    *("windows-1255", "windows-1256", "iso-8859-6", "windows-874"),
)
SWAPPED = (("koi8-r", "windows-1251"), ("windows-1251", "koi8-r"))
STRAY_CONTROLS = (Misreading(WESTERN, "iso-8859-1"), Misreading("windows-1250", "iso-8859-2"))
_C1_WORD = re.compile("(?<![^ \t\r\n])[^ \t\r\n\x80-\x9f]*[\x80-\x9f][^ \t\r\n]*")
_C1 = re.compile("[\x80-\x9f]")
# A long row of one byte, or a word that is one sign repeated, such as `€€€`.
_ORNAMENT = re.compile(rb"([\x80-\xff])\1{5}|\A([\x80-\xbf])\2{2,}\Z")
_ASCII = bytes(range(128))
_JUDGED_BYTES = 32
# Nats by which whole words can overturn what single letters say.
_REACH = 20.0
_MOST_LISTED = 5
_SWAP_GAIN = 2.0


@cache
def _words(read_as: str) -> re.Pattern[str]:
    """Stretches of the code page's own characters, between spaces, with one beyond ASCII."""
    high = code_pages()[read_as].between(0x80, 0xFF)
    return re.compile(f"(?<![!-~])[!-~]*[{high}][!-~{high}]*|[{high}][!-~{high}]*")


def _decode(data: bytes, encoding: str) -> str:
    if encoding in screen.SINGLE_BYTE:
        return data.decode("latin-1").translate(characters(encoding))
    return data.decode(codec_of(encoding), "replace")


def misread(text: str, written: Iterable[str], read_as: str, prior: float) -> Iterator[Proposal]:
    page = code_pages()[read_as]
    words = [(word, page.encode(word[0]) or b"") for word in _words(read_as).finditer(text)]
    if all(is_list(data) for _, data in words):
        return
    is_whole = page.encode(text) is not None
    for encoding in written:
        edits, is_lossy = [], False
        for word, data in words:
            new = _decode(data, encoding)
            if new == word[0] or _ORNAMENT.search(data):
                continue
            after = _decode(data[:_JUDGED_BYTES], encoding)
            if "\ufffd" in new or _C1.search(new):
                is_lossy = True
            edits.append(
                Edit(*word.span(), new, word[0][:_JUDGED_BYTES], after.removesuffix("\ufffd"))
            )
        if edits:
            yield Proposal(Misreading(encoding, read_as), prior, edits, is_whole, is_lossy)


def other_scripts(text: str) -> Iterator[Proposal]:
    """Only the few encodings whose letters alone look likely are read word by word."""
    words = _words(WESTERN).findall(text[:2000])
    data = code_pages()[WESTERN].encode(" ".join(words)[: screen.MOST_BYTES]) or b""
    high = data.translate(None, _ASCII)
    costs = screen.single_byte_costs(high, latin=False)
    costs = {name: costs[name] for name in _OTHER_SCRIPTS}
    for name in screen.MULTI_BYTE:
        read = _decode(data, name).removesuffix("\ufffd")
        swallowed = len(data) - len(high) - len(read.encode("ascii", "ignore"))
        costs[name] = screen.multi_byte_cost(read, name) - screen.ASCII_BYTE * swallowed
    limit = min(costs.values()) + _REACH + len(high) / 8
    near: dict[str, str] = {}
    for name in sorted((name for name in costs if costs[name] < limit), key=costs.__getitem__):
        near.setdefault(_decode(data, name), name)
    return misread(
        text, list(near.values())[:_MOST_LISTED], WESTERN, priors.OTHER_SCRIPT_AS_WESTERN
    )


def latin(text: str) -> Iterator[Proposal]:
    return misread(text, LATIN, WESTERN, priors.LATIN_AS_WESTERN)


@cache
def _swap_gains(written: str, read_as: str) -> bytes:
    """For each byte, 128 plus the quarter nats that its letter gains, whatever its case."""
    costs = [
        [screen.character_cost(char.lower(), "ru") for char in characters(name)[0xC0:]]
        for name in (read_as, written)
    ]
    return bytes([128] * 0xC0 + [128 + round(4 * (a - b)) for a, b in zip(*costs, strict=True)])


def likely_swaps(text: str) -> list[tuple[str, str]]:
    """The ways round in which the letters would be commoner ones."""
    found = []
    for pair in SWAPPED:
        gains = text[:200].encode(pair[1], "ignore").translate(_swap_gains(*pair))
        if sum(gains) - 128 * len(gains) > 4 * _SWAP_GAIN:
            found.append(pair)
    return found


def swapped_cyrillic(text: str) -> Iterator[Proposal]:
    for written, read_as in likely_swaps(text):
        yield from misread(text, [written], read_as, priors.CYRILLIC_AS_CYRILLIC)


def stray_controls(text: str) -> Iterator[Proposal]:
    """The rest of the text may be right, since the two pages agree on most of their letters."""
    words = list(_C1_WORD.finditer(text))
    for written, read_as, _ in STRAY_CONTROLS:
        table = {byte: characters(written)[byte] for byte in range(0x80, 0xA0)}
        edits = [
            Edit(*word.span(), new, word[0][start:end], new[start:end])
            for word in words
            if (new := word[0].translate(table)) != word[0] and (first := _C1.search(word[0]))
            for start, end in [(max(0, first.start() - _JUDGED_BYTES), first.end() + _JUDGED_BYTES)]
        ]
        if edits:
            yield Proposal(Misreading(written, read_as), priors.STRAY_CONTROL, edits, is_whole=True)
