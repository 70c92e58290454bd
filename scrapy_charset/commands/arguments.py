"""The three actions' arguments and help."""

from __future__ import annotations

import argparse

from ..decoding.charsets import resolve_label

FORMATS = ("jsonl", "json", "csv", "tsv", "xml", "text")


def add_actions(parser: argparse.ArgumentParser) -> list[argparse.ArgumentParser]:
    actions = parser.add_subparsers(
        dest="action", title="actions", prog="scrapy charset", parser_class=argparse.ArgumentParser
    )

    def add(name: str, summary: str, usage: str, notes: str) -> argparse.ArgumentParser:
        action = actions.add_parser(
            name,
            help=summary,
            usage=f"scrapy charset {name} [options] {usage}",
            description=summary[0].upper() + summary[1:] + ".",
            epilog=notes,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        action.add_argument("--json", action="store_true", help="print the result as JSON")
        return action

    inspect = add(
        "inspect",
        "explain how one page is decoded, and why",
        "URL|FILE",
        "Examples:\n  scrapy charset inspect https://example.com/\n"
        "  scrapy charset inspect page.html --content-type 'text/html; charset=latin1'",
    )
    inspect.add_argument("target", metavar="URL|FILE", help="a page; - is standard input")
    inspect.add_argument(
        "--content-type", metavar="VALUE", help="the Content-Type header to assume"
    )

    scan = add(
        "scan",
        "count mojibake, replacement characters and invisible characters in exports",
        "FILE...",
        "Exits with 0 when clean, 1 on findings and 2 on an error.\n\n"
        "Example:\n  scrapy charset scan items.jsonl prices.csv.gz",
    )
    scan.add_argument("files", nargs="+", metavar="FILE", help="an export; - is standard input")

    repair = add(
        "repair",
        "clean the text of an export as the pipeline would",
        "FILE [-o OUT]",
        "Examples:\n  scrapy charset repair items.csv\n"
        "  scrapy charset repair items.csv -o clean.csv",
    )
    repair.add_argument("file", metavar="FILE", help="an export; - is standard input")
    repair.add_argument(
        "-o", "--output", metavar="OUT", help="where to write, in UTF-8; without it, only preview"
    )
    repair.add_argument(
        "--repair-only",
        action="store_true",
        help="undo mojibake, but do not strip, normalize or trim",
    )

    for action in (scan, repair):
        action.add_argument("--format", choices=FORMATS, help="default: by name and content")
        action.add_argument("--encoding", type=_encoding, help="default: detected")
        action.add_argument("--delimiter", type=_delimiter, help="of CSV; default: detected")
    return [inspect, scan, repair]


def _encoding(label: str) -> str:
    if encoding := resolve_label(label):
        return encoding
    raise argparse.ArgumentTypeError(f"{label!r} is not a known encoding")


def _delimiter(value: str) -> str:
    value = "\t" if value in ("tab", "\\t") else value
    if len(value) != 1 or value in '" \r\n':
        raise argparse.ArgumentTypeError(
            "must be one character other than a quote or space, or 'tab'"
        )
    return value
