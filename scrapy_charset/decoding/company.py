"""The languages of a mixed page's two parts, which tell to which of them a short word belongs."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from ..language.encodings import UTF8, to_text
from ..language.model import Costs, least_cost, score, score_token
from ..language.scoring import language_priors
from . import priors
from .islands import utf8_islands
from .page import Page


class Company:
    def __init__(self, page: Page, legacy: str) -> None:
        self._legacy = legacy
        own = _language((word for word, _ in page.sample.words), legacy)
        islands = [*islice(utf8_islands(page, legacy), priors.CONTEXT_WORDS)]
        self._languages = {legacy: own, UTF8: _language(islands, UTF8) if islands else own}

    def against_utf8(self, word: bytes) -> float:
        """How much more foreign the word is among the UTF-8 than among the legacy text."""
        return self._foreignness(word, UTF8) - self._foreignness(word, self._legacy)

    def _foreignness(self, word: bytes, encoding: str) -> float:
        scored = score_token(to_text(word, encoding))
        return Costs(scored).of(self._languages[encoding]) - least_cost(scored)


def _language(words: Iterable[bytes], encoding: str) -> str:
    scored = score(to_text(word, encoding) for word in words)
    return Costs(scored).language(language_priors(encoding))
