"""The actions' arguments and help."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from ..report.verdicts import KINDS
from ..text.evidence import repairable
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

    compare, report = _add_compare(add), _add_report(add)
    for action in (compare, report):
        action.add_argument("--html", metavar="OUT", help="also write one self-contained page")
    return [inspect, scan, repair, undo, compare, report]


def _add_compare(add: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    compare = add(
        "compare",
        "run spiders with the plugin off and on, and show what differs",
        "SPIDER...|--all",
        "Each spider crawls once. Its pages are then replayed, so the site is not asked again.\n"
        'Exits with 1 if any spider is "look first" or "not checked".\n\n'
        "Examples:\n  scrapy charset compare shop -a category=tea\n"
        "  scrapy charset compare --all --pipelines --html compare.html",
    )
    compare.add_argument("spiders", nargs="*", metavar="SPIDER", help="the name of a spider")
    compare.add_argument("--all", action="store_true", help="every spider of the project")
    compare.add_argument(
        "-a",
        dest="spider_arguments",
        action="append",
        default=[],
        type=_assignment,
        metavar="NAME=VALUE",
        help="set a spider argument (may be repeated)",
    )
    compare.add_argument(
        "--pages",
        type=_positive,
        default=50,
        metavar="N",
        help="fetch at most this many pages for each spider (default: %(default)s)",
    )
    compare.add_argument(
        "--pipelines",
        action="store_true",
        help="check the project's pipelines too. They then run more than once on each item "
        "(3 to 15 times), so point them at a scratch database",
    )
    compare.add_argument(
        "--cached", action="store_true", help="use the project's HTTP cache, and fetch nothing"
    )
    compare.add_argument(
        "--timeout",
        type=_positive,
        default=600,
        metavar="SECONDS",
        help="give up on a run that makes no progress for this long (default: %(default)s)",
    )
    compare.add_argument(
        "--changes", metavar="FILE", help="also write every difference, for `report` to read"
    )
    return compare


def _add_report(add: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    report = add(
        "report",
        "sum up changes files and report files, by spider",
        "FILE...",
        "Examples:\n  scrapy charset report audits/*.jsonl.gz --html audit.html\n"
        "  scrapy charset report changes.jsonl --list --spider shop --kind repaired",
    )
    report.add_argument(
        "files", nargs="+", metavar="FILE", help="also gzipped; - is standard input"
    )
    report.add_argument("--list", action="store_true", help="print every change, not the summary")
    report.add_argument(
        "--spider",
        action="append",
        default=[],
        metavar="NAME",
        help="only this one (may be repeated)",
    )
    report.add_argument(
        "--kind",
        action="append",
        default=[],
        choices=KINDS,
        metavar="KIND",
        help="with --list, only this kind (may be repeated): %(choices)s",
    )
    return report


def _assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not (name and sign):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _repairable(label: str) -> str:
    if encoding := repairable(label):
        return encoding
    raise argparse.ArgumentTypeError(f"{label!r} is not an encoding that text can be repaired from")
