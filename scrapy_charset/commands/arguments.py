"""The actions' arguments and help."""

from __future__ import annotations

import argparse

from ..config import repairable
from ..decoding.charsets import resolve_label

FORMATS = ("jsonl", "json", "csv", "tsv", "xml", "text")
_STORE = "a text export, Parquet, .xlsx, SQLite or a database URL; - is standard input"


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
        "explain how one page is decoded, or one string repaired",
        "URL|FILE|--text TEXT",
        "Examples:\n  scrapy charset inspect https://example.com/\n"
        "  scrapy charset inspect page.html --content-type 'text/html; charset=latin1'\n"
        "  scrapy charset inspect --text 'CafÃ©'",
    )
    inspect.add_argument(
        "target", nargs="?", metavar="URL|FILE", help="a page; - is standard input"
    )
    inspect.add_argument("--text", help="a string to explain the repair of")
    inspect.add_argument(
        "--content-type", metavar="VALUE", help="the Content-Type header to assume"
    )

    scan = add(
        "scan",
        "count mojibake, lost and suspect text, and invisible characters in stored data",
        "FILE...",
        "Exits with 0 when clean, 1 on findings and 2 on an error.\n\n"
        "Examples:\n  scrapy charset scan items.jsonl prices.parquet\n"
        "  scrapy charset scan postgresql://localhost/shop --table products",
    )
    scan.add_argument("files", nargs="+", metavar="FILE", help=_STORE)

    repair = add(
        "repair",
        "clean stored text as the pipeline would",
        "FILE [-o OUT]",
        "Examples:\n  scrapy charset repair items.csv\n"
        "  scrapy charset repair items.csv -o clean.csv\n"
        "  scrapy charset repair shop.db --table products --apply --undo-file undo.jsonl",
    )
    repair.add_argument("file", metavar="FILE", help=_STORE)
    repair.add_argument(
        "-o", "--output", metavar="OUT", help="where to write, in UTF-8; without it, only preview"
    )
    repair.add_argument(
        "--repair-only",
        action="store_true",
        help="undo mojibake, but do not strip, normalize or trim",
    )

    for step, what in (("strip", "strip invisibles"), ("normalize", "normalize"), ("trim", "trim")):
        repair.add_argument(f"--{step}", action="store_true", help=f"repair, and also {what}")
    repair.add_argument("--bom", action="store_true", help="start with a BOM, as Excel needs")
    repair.add_argument("--changes", metavar="FILE", help="write every change, for `report`")
    repair.add_argument("--apply", action="store_true", help="change the database")
    repair.add_argument("--undo-file", metavar="FILE", help="where --apply keeps the old values")

    for action in (scan, repair):
        action.add_argument("--format", choices=FORMATS, help="default: by name and content")
        action.add_argument("--encoding", type=_encoding, help="of the file; default: detected")
        action.add_argument("--delimiter", type=_delimiter, help="of CSV; default: detected")
        action.add_argument("--table", metavar="[SCHEMA.]NAME", help="of a database")
        action.add_argument("--columns", metavar="A,B", type=_names, help="default: all with text")
        action.add_argument("--where", metavar="SQL", help="a condition on the table's rows")
        action.add_argument("--jobs", metavar="N", type=_cores, default=1, help="cores to use")
    for action in (inspect, scan, repair):
        action.add_argument(
            "--from",
            dest="misread_from",
            metavar="ENCODING",
            type=_repairable,
            help="the text was in this encoding and misread, or was UTF-8 read as it",
        )

    undo = add(
        "undo",
        "put back the values that `repair --apply` changed",
        "FILE URL",
        "Example:\n  scrapy charset undo undo.jsonl shop.db",
    )
    undo.add_argument("file", metavar="FILE", help="the undo file")
    undo.add_argument("database", metavar="URL", help="a database URL, or a SQLite file")

    report = add(
        "report",
        "sum up changes files and report files, by spider and host",
        "FILE...",
        "Example:\n  scrapy charset report audits/*.jsonl.gz --html audit.html",
    )
    report.add_argument(
        "files", nargs="+", metavar="FILE", help="also gzipped; - is standard input"
    )
    report.add_argument("--html", metavar="OUT", help="also write one self-contained page")
    return [inspect, scan, repair, undo, report]


def _names(value: str) -> list[str]:
    return [name.strip() for name in value.split(",")]


def _cores(value: str) -> int:
    if not value.isdecimal() or not 1 <= int(value) <= 60:
        raise argparse.ArgumentTypeError("must be a number from 1 to 60")
    return int(value)


def _repairable(label: str) -> str:
    if encoding := repairable(label):
        return encoding
    raise argparse.ArgumentTypeError(f"{label!r} is not an encoding that text can be repaired from")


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
