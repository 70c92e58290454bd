"""`scrapy charset inspect`: why one page is read as it is."""

from __future__ import annotations

import argparse
import warnings
from dataclasses import asdict
from typing import Any

from scrapy.commands import ScrapyCommand
from scrapy.http import Headers, TextResponse
from scrapy.responsetypes import responsetypes

from ..config import Config
from ..decoding.declarations import find_bom, read_labels
from ..decoding.resolve import resolve, unwrap
from ..decoding.result import Candidate, Decoded
from ..language.encodings import resolve_label, to_text
from ..printable import printable, table
from ..recording.faults import is_fault
from ..stores.errors import StoreError
from ..stores.locations import is_url
from ..text.clean import REPAIR_ONLY, clean
from ..text.evidence import stated
from ..text.repair import steps_of
from .fetching import fetch
from .opening import open_input
from .output import print_json, quoted, snippet


def run(opts: argparse.Namespace, config: Config, command: ScrapyCommand) -> int:
    if (opts.text is None) == (opts.target is None):
        raise StoreError("inspect takes a URL, a file, or --text")
    if opts.text is not None:
        return _explain_text(opts, config)
    assert command.settings is not None
    url, status, headers = opts.target, None, Headers()
    if is_remote := is_url(url):
        response = fetch(url, command)
        url, status, headers, raw = response.url, response.status, response.headers, response.body
    else:
        with open_input(url) as file:
            raw = file.read()
    if opts.content_type is not None:
        headers["Content-Type"] = opts.content_type.encode(errors="replace")
    content_type = b", ".join(headers.getlist("Content-Type")).decode("latin-1")

    body, problems = unwrap(raw, command.settings.getint("DOWNLOAD_MAXSIZE"))
    forced = config.override_for(url) if is_remote else None
    decoded = resolve(
        body,
        content_type,
        url if is_remote else None,
        forced,
        config.detector,
        problems,
        may_mix=not config.is_too_large_to_recover(body),
    )
    result = {
        "version": 1,
        "target": url,
        "status": status,
        "content_type": content_type or None,
        "labels": read_labels(body, content_type)._asdict(),
        "candidates": [_describe(candidate, body, decoded) for candidate in decoded.candidates],
        "encoding": decoded.encoding,
        "source": decoded.source,
        "encoding_used": decoded.encoding_used,
        "confidence": decoded.confidence,
        "problems": decoded.problems,
        "stock": _stock_reading(url, headers, raw, decoded),
    }
    print_json(result) if opts.json else _print(result)
    return 0


def _explain_text(opts: argparse.Namespace, config: Config) -> int:
    options = REPAIR_ONLY._replace(repair=config.repairs)
    cleaned = clean(opts.text, options, stated(opts.misread_from, opts.read_as))
    steps, repaired, suspect = steps_of(cleaned.layers), cleaned.text, cleaned.suspect
    if opts.json:
        repairs = [asdict(step) for step in steps]
        print_json(
            {
                "version": 1,
                "text": opts.text,
                "repaired": repaired,
                "repairs": repairs,
                "suspect": suspect,
            }
        )
        return 0
    rows = [(f"{s.start}-{s.end}", quoted(s.before), quoted(s.after), s.explanation) for s in steps]
    if rows:
        print(table([("span", "before", "after", "explanation"), *rows]) + "\n")
    print(f'Repaired: "{printable(repaired, 10_000)}"' if rows else "Nothing to repair.")
    if suspect:
        print("It is garbled beyond a safe repair. If you know its encoding, give it with --from.")
    return 0


def _describe(candidate: Candidate, body: bytes, decoded: Decoded) -> dict[str, Any]:
    shown = None
    if candidate.reason is None:
        shown = snippet(decoded.text, decoded.text)
    elif encoding := resolve_label(candidate.encoding):
        shown = snippet(to_text(body[find_bom(body)[2] :], encoding), decoded.text)
    return {**candidate._asdict(), "margin": candidate.margin, "snippet": shown}


def _stock_reading(url: str, headers: Headers, body: bytes, decoded: Decoded) -> dict[str, Any]:
    cls = responsetypes.from_args(headers=headers, url=url, body=body)
    if not issubclass(cls, TextResponse):
        return {"encoding": None, "snippet": None, "same_text": False}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Scrapy's own, about its use of w3lib
            response = cls(url, headers=headers, body=body)  # its guess may go by the domain
            encoding, text = response.encoding, response.text
    except BaseException as error:  # older Scrapy takes `base64` for a charset
        if not is_fault(error):
            raise
        return {"encoding": type(error).__name__, "snippet": None, "same_text": False}
    shown = snippet(text, decoded.text)
    return {"encoding": encoding, "snippet": shown, "same_text": text == decoded.text}


def _print(result: dict[str, Any]) -> None:
    labels, stock = result["labels"], result["stock"]
    status = f" (HTTP {result['status']})" if result["status"] else ""
    print(printable(result["target"]) + status + "\n")
    names = {"bom": "BOM", "header": "Header", "meta": "Meta"}
    print(table([(f"{names[key]} says", printable(labels[key] or "nothing")) for key in names]))
    for candidate in result["candidates"]:
        by = "" if candidate["margin"] is None else f" by {candidate['margin']:g} nats"
        outcome = f"lost{by}: {candidate['reason']}" if candidate["reason"] else "holds"
        print(f"\n{printable(candidate['encoding'])} ({candidate['source']}) {outcome}")
        if candidate["snippet"] is not None:
            print("  " + quoted(candidate["snippet"]))
    print(f"\nVerdict: {result['encoding_used']}, with confidence {result['confidence']:g}")
    if result["problems"]:
        print("Problems: " + ", ".join(result["problems"]))
    if stock["snippet"] is None:
        print("Stock Scrapy gives no text for this page.")
    elif stock["same_text"]:
        print(f"Stock Scrapy reads the same text, as {stock['encoding']}.")
    else:
        print(f"Stock Scrapy reads it as {stock['encoding']}:\n  {quoted(stock['snippet'])}")
