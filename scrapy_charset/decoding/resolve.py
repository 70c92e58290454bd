"""The resolution order."""

from __future__ import annotations

from collections.abc import Iterator

from . import binary, cuts, detection, result, utf8, validation
from .charsets import UTF8, WIDE, byte_table, read, resolve_label
from .declarations import ANY_BOM, LONGEST_HEADER, Label, find_bom, parse_content_type
from .detection import Detector
from .page import Page
from .result import Candidate, Decoded, Reading, Source

# What `decode` lets unannounced gzip grow to. A crawl uses DOWNLOAD_MAXSIZE.
MAX_UNZIPPED = 128 * 1024 * 1024

_Attempt = tuple[Source, str, Reading | str]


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
    return resolve(
        body, content_type or "", None if url is None else str(url), forced, "auto", problems
    )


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
    max_recovery_size: int = 0,
) -> Decoded:
    """Take the first attempt that holds, and record the ones that did not."""
    header = parse_content_type(content_type[:LONGEST_HEADER])
    if header.says_utf8 and not (forced or known_problems) and (text := _plain_utf8(body)):
        return Decoded(text, UTF8, "header", (), _HEADER_HELD)

    problems = list(known_problems)
    bom = None
    if body.startswith(ANY_BOM):
        bom, count, end = find_bom(body)
        if not forced or forced == bom or bom == UTF8 or forced in WIDE:
            body = body[end:]
        if count > 1:
            problems.append(result.REPEATED_BOM)
    page = Page(body, header, url)

    candidates: list[Candidate] = []
    for source, name, outcome in _attempts(page, forced, bom, detector, problems):
        if isinstance(outcome, Reading):
            break
        candidates.append(Candidate(name, source, outcome))
    else:
        source, outcome = "fallback", read(body, UTF8)

    for lost in candidates:
        problem = _PROBLEM_OF_A_LOST.get(lost.source)
        if problem and problem not in problems:
            problems.append(problem)
    if outcome.mixed_with:
        problems.append(result.MIXED)
    if outcome.errors:
        problems.append(result.REPLACEMENT_CHARS)
        if result.TRUNCATED not in problems and source != "fallback" and _ends_cut(body, outcome):
            problems.append(result.TRUNCATED)
    candidates.append(Candidate(outcome.encoding, source))
    return Decoded(
        outcome.text,
        outcome.encoding,
        source,
        tuple(problems),
        tuple(candidates),
        outcome.mixed_with,
    )


def _plain_utf8(body: bytes) -> str | None:
    """A shortcut for most of the web: valid UTF-8 markup that no step below would question."""
    if body[:1] not in b"<\n\r\t {[" or 0 in body[: binary.HEAD_SIZE]:
        return None
    try:
        text = body.decode()
    except UnicodeDecodeError:
        return None
    return None if text.isascii() and "\x1b" in text else text  # may be ISO-2022


_HEADER_HELD = (Candidate(UTF8, "header"),)
_PROBLEM_OF_A_LOST = {
    "bom": result.FALSE_BOM,
    "header": result.WRONG_HEADER,
    "meta": result.WRONG_META,
}


def _attempts(
    page: Page, forced: str | None, bom: str | None, detector: Detector, problems: list[str]
) -> Iterator[_Attempt]:
    """The resolution order, top to bottom. If nothing holds, the fallback is UTF-8."""
    body = page.body

    # 0. The user knows best.
    if forced:
        if forced in WIDE and bom in WIDE and forced[:6] == bom[:6]:
            forced = bom  # "utf-16" leaves the byte order to the mark
        yield "forced", forced, read(body, forced)

    # 1. Is it text at all? UTF-16 and UTF-32 are text that is full of NULs.
    wide = None
    if bom not in WIDE:
        if 0 in body[: binary.HEAD_SIZE]:
            wide = detection.guess_wide(body)
        if not wide and page.header.labels:
            wide = detection.confirm_wide(body, page.header.labels[0].encoding)
        if not wide and binary.is_binary(body):
            problems.append(result.BINARY)
            labels = (label.encoding for label in page.header.labels if label.encoding)
            encoding = next(labels, UTF8)
            yield "fallback", encoding, read(body, encoding)

    # 2. The byte order mark.
    if bom:
        yield "bom", bom, validation.check_bom(page, bom, detector)

    # 3. The Content-Type header.
    for label in page.header.labels:
        yield _try_label(page, "header", label, wide, detector)
    if wide and detector != "none":
        yield "detected", wide, read(body, wide)

    # 4. The document: its meta or XML declaration, else the default of JSON and XML.
    if page.meta:
        yield _try_label(page, "meta", page.meta, wide, detector)
    escaped = page.is_ascii and detection.guess_escaped(body)
    unlabelled = not (page.header.labels or page.meta or escaped)
    has_default = unlabelled and page.kind in ("json", "xml")

    # 5. Detection: ISO-2022, then UTF-8, then the legacy encodings.
    if escaped:
        yield "detected", escaped, read(body, escaped)
    as_utf8 = utf8.check(page, detector, labelled=False)
    yield "header" if has_default and isinstance(as_utf8, Reading) else "detected", UTF8, as_utf8
    if guess := detection.guess(page, detector):
        yield "detected", guess, validation.check_guess(page, guess, trusted=callable(detector))


def _try_label(
    page: Page, source: Source, label: Label, wide: str | None, detector: Detector
) -> _Attempt:
    if label.encoding is None:
        return source, label.written, "it names no character set"
    if wide is None:
        return source, label.encoding, validation.check(page, label.encoding, detector)
    if label.encoding in WIDE:
        return source, wide, read(page.body, wide)
    return source, label.encoding, f"the bytes are {wide}"


def _ends_cut(body: bytes, reading: Reading) -> bool:
    if reading.encoding == UTF8:
        return reading.text.endswith("\ufffd") and bool(cuts.cut_tail(body))
    return reading.text.endswith("\ufffd") and not byte_table(reading.encoding)
