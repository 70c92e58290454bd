"""The arguments and help of the actions on stored data."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from ..language.encodings import resolve_label

FORMATS = ("jsonl", "json", "csv", "tsv", "xml", "text")
_STORE = "a text export, Parquet, .xlsx, a folder, SQLite or a database URL; - is standard input"


def add_store_actions(
    add: Callable[[str, str, str, str], argparse.ArgumentParser],
) -> list[argparse.ArgumentParser]:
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
        "  scrapy charset repair feeds/ -o clean-feeds/\n"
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
    repair.add_argument(
        "--unescape", action="store_true", help="first decode entities and \\u escapes in values"
    )
    repair.add_argument("--bom", action="store_true", help="start with a BOM, as Excel needs")
    repair.add_argument("--changes", metavar="FILE", help="write every change, for `report`")
    repair.add_argument("--apply", action="store_true", help="change the database")
    repair.add_argument("--undo-file", metavar="FILE", help="where --apply keeps the old values")
    repair.add_argument(
        "--may-change",
        metavar="A,B",
        type=_names,
        action="extend",
        help="other columns that a trigger may set when a row is repaired",
    )

    for action in (scan, repair):
        action.add_argument("--format", choices=FORMATS, help="default: by name and content")
        action.add_argument("--encoding", type=_encoding, help="of the file; default: detected")
        action.add_argument("--delimiter", type=_delimiter, help="of CSV; default: detected")
        action.add_argument(
            "--table",
            metavar="[SCHEMA.]NAME",
            action="append",
            help="of a database; may be repeated",
        )
        action.add_argument("--all-tables", action="store_true", help="every table that has text")
        action.add_argument(
            "--columns", metavar="A,B", type=_names, action="extend", help="default: all with text"
        )
        action.add_argument(
            "--where",
            metavar="SQL",
            action="append",
            help="a condition on the rows; may be repeated",
        )
        action.add_argument("--jobs", metavar="N", type=_cores, default=1, help="cores to use")

    undo = add(
        "undo",
        "put back the values that `repair --apply` changed",
        "FILE URL",
        "Example:\n  scrapy charset undo undo.jsonl shop.db",
    )
    undo.add_argument("file", metavar="FILE", help="the undo file")
    undo.add_argument("database", metavar="URL", help="a database URL, or a SQLite file")

    return [scan, repair, undo]


def _names(value: str) -> list[str]:
    return [name.strip() for name in value.split(",")]


def _cores(value: str) -> int:
    if not value.isdecimal() or not 1 <= int(value) <= 60:
        raise argparse.ArgumentTypeError("must be a number from 1 to 60")
    return int(value)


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
