"""The actions' arguments and help."""

from __future__ import annotations

import argparse

from ..config import repairable
from .store_arguments import add_store_actions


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

    scan, repair, undo = add_store_actions(add)
    for action in (inspect, scan, repair):
        action.add_argument(
            "--from",
            dest="misread_from",
            metavar="ENCODING",
            type=_repairable,
            help="the text was in this encoding and misread, or was UTF-8 read as it",
        )
        action.add_argument(
            "--read-as",
            metavar="ENCODING",
            type=_repairable,
            help="the text was read as this encoding; with --from, names any pair",
        )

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


def _repairable(label: str) -> str:
    if encoding := repairable(label):
        return encoding
    raise argparse.ArgumentTypeError(f"{label!r} is not an encoding that text can be repaired from")
