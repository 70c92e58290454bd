"""Which texts in a row of XML are values, and so may be trimmed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..items.rich_text import is_rich_text
from ..items.running_text import is_running_text
from .xmltext import Token, has_attributes

Texts = Mapping[int, str]  # by the index of their token


class _Child(NamedTuple):
    name: str
    value: object  # its text, or a dict of its own children
    tokens: range


def values_in(row: Sequence[Token], texts: Texts) -> set[int]:
    """Empty, unless Scrapy could have written the row. In other XML any space may matter."""
    values = {index for index in texts if _is_all_of_a_field(row, index)}
    if any(not text.isspace() for index, text in texts.items() if index not in values):
        return set()
    if any(token["open"] and has_attributes(token[0]) for token in row):
        return set()
    for children in _families(row, texts):
        members = [child for child in children if child.name == "value"]  # of a list
        if len({child.name for child in children} - {"value"}) < len(children) - len(members):
            return set()
        values -= _running_text(members) if members else set()
    return values


def _is_all_of_a_field(row: Sequence[Token], index: int) -> bool:
    if not 0 < index < len(row) - 1:
        return False
    before, after = row[index - 1], row[index + 1]
    return bool(before["open"]) and not before["empty"] and after["close"] is not None


def _running_text(members: list[_Child]) -> set[int]:
    """The tokens that are pieces of one text."""
    pieces = [member for member in members if member.value and isinstance(member.value, str)]
    if is_running_text([piece.value for piece in pieces]):
        return {index for piece in pieces for index in piece.tokens}
    if is_rich_text([member.value for member in members]):
        return {index for member in members for index in member.tokens}
    return set()


def _families(row: Sequence[Token], texts: Texts) -> Iterator[list[_Child]]:
    """Each element's children. In a very long row, some start or end in another job."""
    opened: list[tuple[int, list[_Child]]] = [(0, [])]
    for index, token in enumerate(row):
        if token["open"] and not token["empty"]:
            opened.append((index, []))
        elif token["close"] is not None:
            start, children = opened.pop()
            yield children
            if not opened:
                opened.append((index, []))
                continue
            tokens = range(start, index)
            inside = (texts.get(at, "") for at in tokens)
            value = {child.name: child.value for child in children} or "".join(inside)
            opened[-1][1].append(_Child(row[start][0][1:-1], value, tokens))
    yield from (children for _, children in opened)
