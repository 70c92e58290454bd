"""PHP's `serialize()`, as WordPress stores it. Each string states its own length in bytes."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate

FALSE_LENGTH = "a repair would falsify a length that PHP stated"
# A string, or an object that serializes itself. A dump of SQL escapes the quotes.
_COUNTED = re.compile(r'(?:s|C:\d+:\\?"[^"]{1,400}"):(\d{1,10}):(\\?"|\{)')
_COUNTED_BYTES = re.compile(_COUNTED.pattern.encode())
_ESCAPED_BYTES = re.compile(rb's:(\d{1,10}):(\\"|""|"|&quot;)')  # as any text file may spell it
_TOKEN = re.compile(
    rb'(?P<kind>[sE]):(?P<size>\d{1,10}):"'
    rb'|(?P<open>(?:a|O:\d+:"[^"]*"):\d+:\{)|(?P<close>\})|N;|[bidrR]:[^;]{1,400};'
)


def has_counted_strings(text: str) -> bool:
    return _COUNTED.search(text) is not None


def edit_strings(
    text: str, edit: Callable[[str], str], see_key: Callable[[str], None]
) -> str | None:
    """The text with its values edited, or None if it is not one whole serialized value."""
    data = _bytes(text)
    if (strings := _strings(data)) is None:
        return None
    parts, at = [], 0
    for is_value, token, start, end in strings:
        old = data[start:end].decode(errors="surrogatepass")
        if not is_value:
            see_key(old)
        elif (new := edit(old)) != old:
            parts += [data[at:token], b's:%d:"' % len(_bytes(new)), _bytes(new)]
            at = end
    return b"".join([*parts, data[at:]]).decode(errors="surrogatepass")


def _strings(data: bytes) -> list[tuple[int, int, int, int]] | None:
    """For each: 0 if it is a key, where its token starts, and where its text starts and ends."""
    strings, at = [], 0
    members = [1]  # how many each open container has had; keys are the even ones
    while token := _TOKEN.match(data, at):
        at = token.end()
        if token["kind"]:
            end = at + int(token["size"])
            if not data.startswith(b'";', end):
                return None
            if token["kind"] == b"s":
                strings.append((members[-1] % 2, token.start(), at, end))
            at = end + 2
        if token["close"]:
            members.pop()
        else:
            members[-1] += 1
            members += [0] * bool(token["open"])
        if len(members) < 2:
            return strings if members and not data[at:].strip() else None
    return None


def lengths_hold(old: str, new: str) -> bool:
    """Does every counted string that differs between the two now have its stated length?"""
    before, after = _counted_strings(old), _counted_strings(new)
    return len(before) == len(after) and all(
        is_right or (text == old_text and not was_right)
        for (old_text, was_right), (text, is_right) in zip(before, after, strict=True)
    )


def _counted_strings(text: str) -> list[tuple[bytes, bool]]:
    """Each one's text up to the next one, and whether it ends where its length says."""
    data = _bytes(text)
    marks = list(_COUNTED_BYTES.finditer(data))
    limits = [*(mark.start() for mark in marks[1:]), len(data)]
    return [
        (data[mark.end() : limit], _ends_as_stated(data, mark))
        for mark, limit in zip(marks, limits, strict=False)
    ]


def _ends_as_stated(data: bytes, mark: re.Match[bytes]) -> bool:
    closers = b"}" if mark[2] == b"{" else (b'";', b'\\";')
    return data.startswith(closers, mark.end() + int(mark[1]))


def miscounts(text: str) -> bool:
    """Is any stated length wrong, if it counts the bytes of UTF-8?"""
    return not all(is_right for _, is_right in _counted_strings(text))


def counts_legacy_bytes(data: bytes) -> bool:
    """Is there a string whose length is right only while it is not UTF-8?"""
    strings = (data[start:end] for start, end in _spans(data))
    return any(text.decode(errors="ignore").encode() != text for text in strings)


def lines_in_strings(lines: list[str]) -> set[int]:
    """The indexes of the lines that a counted string runs on into."""
    spans = list(_spans(_bytes("".join(lines))))
    starts = [0, *accumulate(len(_bytes(line)) for line in lines)] if spans else []
    return {
        index
        for start, end in spans
        for index in range(bisect_right(starts, start), bisect_right(starts, end))
    }


def _spans(data: bytes) -> Iterator[tuple[int, int]]:
    """Of the strings that end where their lengths say."""
    for mark in _ESCAPED_BYTES.finditer(data):
        if data.startswith(mark[2] + b";", end := mark.end() + int(mark[1])):
            yield mark.end(), end


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
