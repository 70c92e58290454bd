"""Why a page is read as it is: exact steps first, then one ranking. `_choose` is the order."""

from __future__ import annotations

import re
from functools import cache
from itertools import filterfalse

from ..language.encodings import (
    UTF8,
    WIDE,
    byte_table,
    from_utf8,
    is_ebcdic,
    is_seven_bit,
    resolve_label,
)
from . import binary, cuts, mixed, naming, priors, result, structure
from .declarations import ANY_BOM, LONGEST_HEADER, find_bom, parse_content_type
from .detectors import Detector
from .islands import has_utf8_region, utf8_islands
from .page import Page, is_coincidence
from .rank import Verdict, rank
from .result import Candidate, Decoded, Reading, Source
from .screening import beyond_doubt

# What `decode` lets unannounced gzip grow to. A crawl uses DOWNLOAD_MAXSIZE.
MAX_UNZIPPED = 128 * 1024 * 1024

# Above this, a page is read in one encoding only. A crawl uses CHARSET_MAX_RECOVERY_SIZE.
MAX_RECOVERY_SIZE = 32 * 1024 * 1024

_CESU8 = re.compile(rb"\xed[\xa0-\xaf][\x80-\xbf]\xed[\xb0-\xbf][\x80-\xbf]")
_PROBLEM_OF_A_LOST = {
    "bom": result.FALSE_BOM,
    "header": result.WRONG_HEADER,
    "meta": result.WRONG_META,
}


def decode(
    body: bytes,
    content_type: str | bytes | None = None,
    *,
    url: object = None,
    encoding: str | None = None,
) -> Decoded:
    """Decode *body*, checking each label against the bytes.

    *url* supplies the country domain as a hint. *encoding* forces an encoding, and raises
    LookupError if it names none. No body, header or URL raises.

    >>> decode("Cafetière".encode(), "text/html; charset=iso-8859-1").text
    'Cafetière'
    """
    forced = None
    if encoding is not None and (forced := resolve_label(encoding)) is None:
        raise LookupError(f"unknown encoding: {encoding!r}")
    if isinstance(content_type, bytes):
        content_type = content_type.decode("latin-1")
    body, problems = unwrap(bytes(body), MAX_UNZIPPED)
    asked = (body, content_type or "", None if url is None else str(url), forced)
    return resolve(*asked, "auto", problems, may_mix=len(body) <= MAX_RECOVERY_SIZE)


def unwrap(body: bytes, max_size: int) -> tuple[bytes, tuple[str, ...]]:
    """Undo gzip that no header announced. Returns the body and the problems met."""
    if not body.startswith(binary.GZIP_MAGIC):
        return body, ()
    try:
        content, whole = binary.gunzip(body, max_size)
    except binary.TooLarge:
        return body, (result.TOO_LARGE,)
    if whole:
        return content, (result.GZIP,)
    return (content, (result.GZIP, result.TRUNCATED)) if content else (body, ())


def resolve(
    body: bytes,
    content_type: str,
    url: str | None = None,
    forced: str | None = None,
    detector: Detector = "auto",
    known_problems: tuple[str, ...] = (),
    *,
    may_mix: bool = True,
) -> Decoded:
    header = parse_content_type(content_type[:LONGEST_HEADER])
    if header.says_utf8 and not (forced or known_problems) and (text := _plain_utf8(body)):
        return Decoded(text, UTF8, "header", (), _winner(UTF8, "header"))

    problems = list(known_problems)
    bom = None
    if body.startswith(ANY_BOM):
        bom, count, end = find_bom(body)
        if not forced or forced == bom or bom == UTF8 or forced in WIDE:
            body = body[end:]
        if count > 1:
            problems.append(result.REPEATED_BOM)
    page = Page(body, header, url, bom)
    if page.utf8 is None and not forced and (joined := _without_cesu8(page)):
        page = joined
        problems.append(result.CESU8)
    verdict = _choose(page, forced, detector, problems)
    reading = _read(page, verdict, problems, may_mix=may_mix)
    return _describe(page, verdict, reading, problems)


def _without_cesu8(page: Page) -> Page | None:
    """Java and MySQL spell an emoji as two surrogates of three bytes each."""
    if 0xED not in page.distinct or not _CESU8.search(page.high_bytes):
        return None
    body, count = _CESU8.subn(lambda pair: (from_utf8(pair[0]) or "").encode(), page.body)
    joined = Page(body, page.header, page.url, page.bom) if count else None
    return joined if joined and (joined.utf8 is not None or joined.leans_utf8) else None


def _choose(page: Page, forced: str | None, detector: Detector, problems: list[str]) -> Verdict:
    body, bom, labels = page.body, page.bom, page.encodings
    first = labels[0] if labels else None

    # 1. The user knows best. "utf-16" leaves the byte order to the mark.
    if forced:
        return Verdict(bom if bom in WIDE and forced[:6] == bom[:6] else forced, "forced")

    # 2. UTF-16 and UTF-32, with a mark or without. Then other bodies that are full of controls.
    if not binary.is_markup(body):
        if bom in WIDE:
            return Verdict(bom)
        if wide := structure.guess_wide(body, first):
            if detector != "none" or first in WIDE:
                return Verdict(wide, why=f"the bytes are {wide}")
            return Verdict(UTF8, "fallback", why=f"the bytes are {wide}")
        if binary.is_binary(body):
            problems.append(result.BINARY)
            return Verdict(first or UTF8, "fallback")
    labels = tuple(filterfalse(WIDE.__contains__, labels))

    # 3. An ASCII body keeps its label, because its links and forms are encoded with it.
    if page.is_ascii:
        escaped = structure.guess_escaped(body)
        fitting = (e for e in labels if is_seven_bit(e) or not (escaped or is_ebcdic(e)))
        why = (
            f"the bytes hold the escape sequences of {escaped}"
            if escaped
            else "the bytes are ASCII"
        )
        return Verdict(next(fitting, escaped or UTF8), why=why)

    is_unopposed = labels[:1] in ((), (UTF8,))

    # 4. Valid UTF-8 wins, unless it is so little that it could be the label's text by chance.
    if page.utf8 is not None:
        if is_unopposed or not is_coincidence(page.high_bytes):
            return Verdict(UTF8, why="the bytes are valid UTF-8")

    # 5. So does UTF-8 that only breaks off inside characters, unless no word of it shows.
    elif (page.claims_utf8 or page.leans_utf8) and _has_only_cuts(page):
        if is_unopposed or _shows_utf8(page, labels[0]):
            return Verdict(UTF8, why="the bytes are valid UTF-8")

    # 6. Every other page is ranked, unless its letters alone leave one encoding without a rival.
    elif (labels or detector == "auto") and (settled := beyond_doubt(page, labels)):
        return Verdict(settled, is_legacy=True, confidence=priors.MOST_CONFIDENCE)
    return rank(page, labels, detector)


def _plain_utf8(body: bytes) -> str | None:
    """A shortcut for most of the web: valid UTF-8 markup that no step would question."""
    if body[:1] not in b"<\n\r\t {[" or body.find(0, 0, binary.HEAD_SIZE) >= 0:
        return None
    try:
        text = body.decode()
    except UnicodeDecodeError:
        return None
    return None if text.isascii() and "\x1b" in text else text  # may be ISO-2022


def _has_only_cuts(page: Page) -> bool:
    valid, strays = len(page.valid_utf8[0]), page.valid_utf8[1]
    tail = cuts.cut_tail(page.body)
    # At the very end any first byte is a cut, but for the last letter of "caf\xe9".
    if (
        strays == tail
        and valid >= priors.VALID_FOR_A_CUT * tail
        and (tail > 1 or page.body[-1] < 0xE0)
    ):
        return True
    if cuts.is_only_folded(page.body, shows_utf8=valid >= strays):
        return True
    if valid < priors.VALID_FOR_A_CUT * strays or not page.sample.words:
        return False
    uncut = (page.cut.sub("", cuts.escape(word)) for word, _ in page.sample.words)
    return not any(map(cuts.STRAY.search, uncut))


def _shows_utf8(page: Page, label: str) -> bool:
    """In Latin-1, `CAFÉ•THÉ•BEBÉ` is two characters of UTF-8 and a third that was cut."""
    if not is_coincidence(page.valid_utf8[0]):
        return True
    uncut = page.dense.decode(errors="ignore").encode()
    return any(utf8_islands(Page(uncut, page.header, page.url, page.bom), label))


def _read(page: Page, verdict: Verdict, problems: list[str], *, may_mix: bool) -> Reading:
    """The whole body in the chosen encoding, with any words that are in UTF-8 beside it."""
    encoding = verdict.encoding
    if encoding == UTF8 and not verdict.source and (label := naming.label_of_visible_text(page)):
        return page.read(UTF8)._replace(encoding=label, mixed_with=UTF8)
    if not verdict.is_legacy:
        return page.read(encoding)
    is_hidden = naming.has_only_hidden_strays(page)
    shows_utf8 = is_hidden and has_utf8_region(page, encoding)
    if not (verdict.beside_utf8 or shows_utf8 or any(utf8_islands(page, encoding))):
        reading = page.read(encoding)
    else:
        main = UTF8 if shows_utf8 or naming.is_mainly_utf8(page, encoding) else encoding
        reading = mixed.MixedReader(page, encoding, main).read() if may_mix else page.read(main)
        if not may_mix:
            problems.append(result.RECOVERY_SKIPPED)
    if is_hidden and reading.encoding != UTF8:
        return reading._replace(encoding=UTF8, mixed_with=encoding)
    return reading


def _describe(page: Page, verdict: Verdict, reading: Reading, problems: list[str]) -> Decoded:
    source, lost = _fate_of_labels(page, verdict, reading)
    for candidate in lost:
        if (problem := _PROBLEM_OF_A_LOST[candidate.source]) not in problems:
            problems.append(problem)
    if reading.mixed_with:
        problems.append(result.MIXED)
    if reading.errors:
        problems.append(result.REPLACEMENT_CHARS)
        if result.TRUNCATED not in problems and source != "fallback" and _ends_cut(page, reading):
            problems.append(result.TRUNCATED)
    candidates = _winner(reading.encoding, source)
    if lost or verdict.rivals:
        named = {reading.encoding, *(candidate.encoding for candidate in lost)}
        rivals = [rival for rival in verdict.rivals if rival.encoding not in named]
        candidates = (*lost, *rivals, *candidates)
    return Decoded(
        reading.text,
        reading.encoding,
        source,
        tuple(problems),
        candidates,
        reading.mixed_with,
        0.0 if source == "fallback" else verdict.confidence,
    )


@cache
def _winner(encoding: str, source: Source) -> tuple[Candidate, ...]:
    return (Candidate.ranked(encoding, source, None, 0.0),)


def _fate_of_labels(
    page: Page, verdict: Verdict, reading: Reading
) -> tuple[Source, list[Candidate]]:
    """The source that named the winner, and the labels that lost before it."""
    lost: list[Candidate] = []
    if verdict.source == "forced" or (verdict.source and not verdict.why):
        return verdict.source, lost
    for source, label in page.labels:
        encoding = label.encoding
        holds = encoding == reading.encoding or (encoding in WIDE and reading.encoding in WIDE)
        if holds and not verdict.source:
            return source, lost
        ranked = next((rival for rival in verdict.rivals if rival.encoding == encoding), None)
        if ranked and ranked.margin is not None:
            lost.append(Candidate.ranked(ranked.encoding, source, ranked.reason, ranked.margin))
        elif encoding is None:
            lost.append(Candidate(label.written, source, "it names no character set"))
        else:
            why = "the bytes are 8-bit text" if encoding in WIDE else verdict.why
            lost.append(Candidate(encoding, source, why or f"most bytes are {reading.encoding}"))
    has_default = reading.encoding == UTF8 and not page.labels and page.kind in ("json", "xml")
    return verdict.source or ("header" if has_default else "detected"), lost


def _ends_cut(page: Page, reading: Reading) -> bool:
    if reading.encoding == UTF8:
        return reading.text.endswith("\ufffd") and bool(cuts.cut_tail(page.body))
    return reading.text.endswith("\ufffd") and not byte_table(reading.encoding)
