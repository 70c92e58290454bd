"""`scrapy charset inspect`: why one page is read as it is."""

from __future__ import annotations

import argparse
import re
import warnings
from typing import Any

from scrapy.commands import ScrapyCommand
from scrapy.http import Headers, TextResponse
from scrapy.responsetypes import responsetypes

from ..config import Config
from ..decoding.charsets import resolve_label, to_text
from ..decoding.declarations import find_bom, read_labels
from ..decoding.resolve import resolve, unwrap
from ..decoding.result import Candidate, Decoded
from ..reporting.printable import printable, table
from .fetching import fetch
from .reading import open_input, print_json, quoted, snippet

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")


def run(opts: argparse.Namespace, config: Config, command: ScrapyCommand) -> int:
    assert command.settings is not None
    url, status, headers = opts.target, None, Headers()
    if is_url := bool(_URL.match(url)):
        response = fetch(url, command)
        url, status, headers, raw = response.url, response.status, response.headers, response.body
    else:
        with open_input(url) as file:
            raw = file.read()
    if opts.content_type is not None:
        headers["Content-Type"] = opts.content_type.encode(errors="replace")
    content_type = b", ".join(headers.getlist("Content-Type")).decode("latin-1")

    body, problems = unwrap(raw, command.settings.getint("DOWNLOAD_MAXSIZE"))
    forced = config.override_for(url) if is_url else None
    decoded = resolve(
        body, content_type, url if is_url else None, forced, config.detector, problems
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
        "problems": decoded.problems,
        "stock": _stock_reading(url, headers, raw, decoded),
    }
    print_json(result) if opts.json else _print(result)
    return 0


def _describe(candidate: Candidate, body: bytes, decoded: Decoded) -> dict[str, Any]:
    shown = None
    if candidate.reason is None:
        shown = snippet(decoded.text, decoded.text)
    elif encoding := resolve_label(candidate.encoding):
        shown = snippet(to_text(body[find_bom(body)[2] :], encoding), decoded.text)
    return {**candidate._asdict(), "snippet": shown}


def _stock_reading(url: str, headers: Headers, body: bytes, decoded: Decoded) -> dict[str, Any]:
    cls = responsetypes.from_args(headers=headers, url=url, body=body)
    if not issubclass(cls, TextResponse):
        return {"encoding": None, "snippet": None, "same_text": False}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Scrapy's own, about its use of w3lib
            response = cls("data:,", headers=headers, body=body)
            encoding, text = response.encoding, response.text
    except (LookupError, UnicodeError) as error:  # older Scrapy takes `base64` for a charset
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
        outcome = f"lost: {candidate['reason']}" if candidate["reason"] else "holds"
        print(f"\n{printable(candidate['encoding'])} ({candidate['source']}) {outcome}")
        if candidate["snippet"] is not None:
            print("  " + quoted(candidate["snippet"]))
    print(f"\nVerdict: {result['encoding_used']}")
    if result["problems"]:
        print("Problems: " + ", ".join(result["problems"]))
    if stock["snippet"] is None:
        print("Stock Scrapy gives no text for this page.")
    elif stock["same_text"]:
        print(f"Stock Scrapy reads the same text, as {stock['encoding']}.")
    else:
        print(f"Stock Scrapy reads it as {stock['encoding']}:\n  {quoted(stock['snippet'])}")
