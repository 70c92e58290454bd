"""One ranking of a page's readings: the cost of the text plus the cost of the story."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..language.alphabets import gain_from_alphabet
from ..language.encodings import UTF8, WESTERN, to_text
from ..language.habits import gain_from_habits
from ..language.languages import is_latin
from ..language.model import Costs, Priors, Score, flat, least_cost, score
from ..language.scoring import language_priors, score_at_most
from ..language.writers import score_as_written
from . import priors, sampling, words
from .cuts import VALID, escape
from .detectors import Detector, ask
from .page import Page
from .result import Candidate, Source
from .screening import shortlist
from .stories import confidence, stories

_UNREADABLE = re.compile("[\x80-\x9f\ue000-\uf8ff\ufffd]")


class Verdict(NamedTuple):
    encoding: str
    source: Source | None = None  # None leaves it to the labels
    why: str | None = None  # why any label that was not ranked lost
    is_legacy: bool = False  # could there be words in UTF-8 too?
    beside_utf8: bool = False  # there are
    rivals: tuple[Candidate, ...] = ()  # the worst first
    confidence: float = 1.0


class _Word(NamedTuple):
    text: str
    score: Score  # weighted


class _Ranked(NamedTuple):
    cost: float
    encoding: str
    text: str
    story: float
    noisiness: float  # its text's cost, as a share of calling every word noise
    is_fallback: bool = False


def rank(page: Page, labels: tuple[str, ...], detector: Detector) -> Verdict:
    guesses: list[str] = []
    if page.utf8 is None and detector == "auto":
        # The screen is rough, so what some Scrapy would guess is ranked in any case.
        guesses = [*shortlist(_legacy_part(page)), page.guess or WESTERN, WESTERN]
    elif page.utf8 is None and detector != "none":
        guesses = ask(detector, page.sample.data)
    bonus = priors.USERS_DETECTOR * callable(detector)
    ranking = _ranked(page, stories(page, labels, guesses, bonus), labels, detector)
    if ranking[0].noisiness > priors.DOUBTFUL and detector == "auto" and _is_ample(page):
        guesses += ask("charset-normalizer", page.sample.data)
        ranking = _ranked(page, stories(page, labels, guesses), labels, detector)
    best, *rest = ranking
    # Encodings that give the same text are no rivals, unless a label has to be accounted for.
    seen, rivals = {best.text}, []
    for rival in rest:
        if rival.text and (rival.text not in seen or rival.encoding in labels):
            rivals.append(_candidate(page, rival, best))
        seen.add(rival.text)
    if best.is_fallback:
        return Verdict(UTF8, "fallback", _not_utf8(page), rivals=tuple(reversed(rivals)))
    return Verdict(
        best.encoding,
        is_legacy=best.encoding != UTF8 and page.utf8 is None,
        beside_utf8=page.leans_utf8,
        rivals=tuple(reversed(rivals)),
        confidence=confidence([_doubted(r) - _doubted(best) for r in rest if r.text != best.text]),
    )


def _doubted(ranked: _Ranked) -> float:
    return ranked.cost - ranked.story * priors.STORY_DISCOUNT


def _legacy_part(page: Page) -> bytes:
    """The sample, less what is surely UTF-8 in words that hold both."""
    if not page.leans_utf8:
        return page.sample.data
    parts = ((word, VALID.sub("", escape(word))) for word, _ in page.sample.words)
    return b" ".join(
        rest.encode(errors="surrogateescape")
        if 4 * len(rest) < len(word) or len(rest) < 3
        else word
        for word, rest in parts
    )


def _ranked(
    page: Page, costs: dict[str, float], labels: tuple[str, ...], detector: Detector
) -> list[_Ranked]:
    sample, weight = page.sample, priors.VISIBLE_WEIGHT
    context = score(sampling.context(page.body, sample))
    named = {UTF8, *labels}
    if page.leans_utf8:
        context += score(sampling.utf8_words(page.body))
        named.add(WESTERN)  # what is pasted into pages in any language

    def languages_of(encoding: str) -> Priors:
        return language_priors(
            encoding,
            labelled=encoding in named,
            hint=page.language,
            scale=weight,
            mislabelled=None if encoding in (*labels, WESTERN) or page.leans_utf8 else first,
        )

    def cost_of(scored: Score, encoding: str) -> float:
        return Costs(weight * context + scored).least(languages_of(encoding)) / weight

    noise = _noise(page)
    is_legacy = page.utf8 is None and not page.leans_utf8
    first = labels[0] if labels and labels[0] not in (UTF8, WESTERN) else None
    chosen = first if is_legacy else None
    # UTF-8 with more than a few stray bytes is only what is left when nothing fits.
    is_fallback = is_legacy and not (page.claims_utf8 and page.valid_utf8[1] <= priors.FEW_STRAYS)
    ranking = []
    known: dict[str, list[_Word]] = {}
    # Habits are those of the first legacy label's reading, or without one, of the usual reading.
    is_unlabelled = is_legacy and set(labels) <= {UTF8} and WESTERN in costs
    labelled: list[_Word] = []
    label = None
    if is_unlabelled:
        labelled = known[to_text(sample.data, WESTERN)] = _judge(page, WESTERN)
    for encoding, story in costs.items():
        key = to_text(sample.data, encoding) + (UTF8 if encoding == UTF8 else "")
        judged = known[key] = known.get(key) or _judge(page, encoding)
        text, scored = " ".join(word.text for word in judged), sum(word.score for word in judged)
        cost = cost_of(scored, encoding)
        if encoding == chosen and not _UNREADABLE.search(text):
            cost = min(cost, cost_of(flat(priors.ODD_TEXT * _noise(page, chosen)), encoding))
        # Beside Latin-1, a label for another script is hardly ever stale, so every word counts.
        is_trusted = not first and (is_unlabelled or encoding in labels) and not is_latin(encoding)
        if is_legacy and encoding in labels and not labelled:  # the labels come first
            labelled, label = judged, encoding
        elif labelled and not is_trusted:
            repeated = gain_from_habits(map(_change, labelled, judged), encoding)
            if label and encoding not in labels:
                repeated = max(repeated, _alphabet(labelled, judged, context, languages_of(label)))
            cost += repeated
        noisiness = least_cost(scored) / (noise or 1)
        falls_back = is_fallback and encoding == UTF8
        ranking.append(_Ranked(cost + story, encoding, text, story, noisiness, falls_back))
    if is_fallback and named == {UTF8} and not callable(detector) and _is_ample(page):
        ranking.append(_Ranked(cost_of(flat(priors.NONSENSE * noise), UTF8), UTF8, "", 0, 1, True))
    return sorted(ranking, key=lambda ranked: ranked.cost)


def _noise(page: Page, chosen: str | None = None) -> float:
    """The most that the sample costs. A table of rare characters is no sign of a wrong label."""
    total = 0.0
    for word, is_hidden in page.sample.words:
        most = words.most_cost(word, hidden=is_hidden)
        if chosen and len(to_text(word, chosen)) == 1:
            most = min(most, priors.WIDE_ALONE)
        total += most if is_hidden else most * priors.VISIBLE_WEIGHT
    return total


def _judge(page: Page, encoding: str) -> list[_Word]:
    is_the_label = page.encodings[:1] == (encoding,) and not page.claims_utf8
    scorer = score_as_written if is_the_label else score_at_most
    judged = []
    for word, is_hidden in page.sample.words:
        most = words.most_cost(word, hidden=is_hidden)
        if encoding == UTF8:
            text, scored = words.as_damaged_utf8(word, page.cut, most)
        elif page.leans_utf8:
            text, scored = words.best_beside_utf8(word, encoding, page.cut, most)
        else:
            text, scored = words.as_legacy(word, encoding, most, scorer)
        judged.append(_Word(text, scored if is_hidden else scored * priors.VISIBLE_WEIGHT))
    return judged


def _change(old: _Word, new: _Word) -> tuple[str, str, float]:
    gain = (least_cost(old.score) - least_cost(new.score)) / priors.VISIBLE_WEIGHT
    return old.text, new.text, gain


def _alphabet(old: list[_Word], new: list[_Word], context: Score, languages: Priors) -> float:
    weight = priors.VISIBLE_WEIGHT
    changes = ((a.text, b.text, a.score, b.score) for a, b in zip(old, new, strict=True))
    text = Costs(weight * context + sum(word.score for word in old))
    return gain_from_alphabet(changes, text, languages, weight)


def _is_ample(page: Page) -> bool:
    return (
        sum(len(word) for word, hidden in page.sample.words if not hidden)
        >= priors.FEWEST_FOR_NONSENSE
    )


def _not_utf8(page: Page) -> str:
    valid, strays = page.valid_utf8
    return f"{strays} of its {len(valid) + strays} non-ASCII bytes are not UTF-8"


def _candidate(page: Page, rival: _Ranked, best: _Ranked) -> Candidate:
    margin, story = rival.cost - best.cost, rival.story - best.story
    if rival.encoding == UTF8 and page.utf8 is None:
        reason = _not_utf8(page)
    elif best.encoding == UTF8 and page.utf8 is not None:
        reason = "the bytes are valid UTF-8"
    else:
        reason = (
            f"against {best.encoding}, its text costs {margin - story:+g} and its story {story:+g}"
        )
    return Candidate.ranked(rival.encoding, "detected", reason, margin)
