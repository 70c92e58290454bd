"""What an item's words show, when stock Scrapy has misread the page that they came from."""

from __future__ import annotations

import html
import re
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import unquote

from scrapy.http import Response

from ..items.leaves import Path, leaves

_MOST_WORDS = 20  # of one item or value
_LONGEST_VALUE = 2000
# Each word is searched for in the whole page, so a page has this many characters to spend.
_SEARCH_BUDGET = 50_000_000
# In English, an apostrophe may be all that is garbled.
_WORD = re.compile(r"\w{1,20}’\w{1,20}|\w{2,40}")
_DAMAGED_WORD = re.compile(r"\S{0,4}[^\x00-\x7f]\S{0,4}")
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")


class MisreadPage:
    def __init__(self, stock: str, right: str) -> None:
        self._stock, self._right = stock, right
        self._searches_left = max(_MOST_WORDS, _SEARCH_BUDGET // (len(stock) + len(right)))
        self._context: str | None = None
        self._is_mended = False

    def damaged(self, text: str) -> bool:
        """Is it stock Scrapy's reading that spoiled this text?"""
        if not self._stock_characters.isdisjoint(text):
            return True
        words = (match[0] for match in islice(_DAMAGED_WORD.finditer(text), _MOST_WORDS))
        return any(self._is_only_in(self._stock, self._right, word) for word in words)

    def find_workaround(self, item: Any, response: Response) -> tuple[Path, str] | None:
        """A value with a word of the right text, which the spider can have got nowhere else."""
        words = (
            (path, text, word)
            for path, text in leaves(item)
            if isinstance(text, str) and not text.isascii()
            for word in _WORD.findall(text, 0, _LONGEST_VALUE)
            if not word.isascii()
        )
        for path, text, word in islice(words, _MOST_WORDS):
            if self._is_mended and not self._searches_left:
                is_mended = not self._right_characters.isdisjoint(word)
            else:
                is_mended = self._is_only_in(self._right, self._stock, word)
                is_mended = is_mended and word not in self._elsewhere(response)
            if is_mended:
                self._is_mended = True
                return path, text
        return None

    def _is_only_in(self, text: str, other: str, word: str) -> bool:
        if not self._searches_left:
            return False
        self._searches_left -= 1
        return word not in other and word in text

    @cached_property
    def _stock_characters(self) -> set[str]:
        """Those that only stock Scrapy's reading has."""
        return set(self._stock).difference(self._right)

    @cached_property
    def _right_characters(self) -> set[str]:
        return set(self._right).difference(self._stock)

    def _elsewhere(self, response: Response) -> str:
        """Where else a spider finds correct text: in the page's escapes, and in its request."""
        if self._context is None:
            page = _JSON_ESCAPE.sub(lambda code: chr(int(code[1], 16)), html.unescape(self._stock))
            self._context = unquote(f"{page} {response.url} {response.meta} {response.cb_kwargs}")
        return self._context
