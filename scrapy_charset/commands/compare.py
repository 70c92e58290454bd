"""`scrapy charset compare`: what switching the plugin on does to each spider."""

from __future__ import annotations

import argparse
import json
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, redirect_stdout
from dataclasses import replace
from typing import Any

from scrapy.commands import ScrapyCommand
from scrapy.settings import SETTINGS_PRIORITIES, Settings
from scrapy.utils.misc import load_object
from tqdm import tqdm

from ..compare.comparison import Line, compare, not_compared
from ..compare.errors import describe_error
from ..compare.runs import Job
from ..config import Config
from ..printable import printable
from ..report import webpage
from ..report.summary import Summary
from ..report.verdicts import LABELS, LOOK_FIRST, NOT_CHECKED
from ..stores.destination import open_output
from ..stores.errors import StoreError
from . import INTERRUPTED, complain
from .report import listing_command, print_result

NEEDS_A_LOOK = 1


def run(opts: argparse.Namespace, config: Config, command: ScrapyCommand) -> int:
    assert command.settings is not None
    if bool(opts.spiders) == opts.all:
        raise StoreError("compare takes the names of spiders, or --all")
    if "-" in (opts.html, opts.changes) or (opts.html and opts.html == opts.changes):
        raise StoreError("--html and --changes each take the name of a file of their own")
    known = _list_spiders(command.settings)
    names = list(dict.fromkeys(opts.spiders)) or sorted(known)
    for name in sorted(set(names) - known):
        complain(f"the project has no spider named {name}")
    # SIGINT too, which a background job ignores, while Scrapy would cut the current run short.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with ExitStack() as stack:
        # Now, so that a wrong path is not found after hours of crawling.
        page, file = (
            name and stack.enter_context(open_output(name, None))
            for name in (opts.html, opts.changes)
        )
        summary = Summary()

        def keep(line: Line) -> None:
            summary.add(line)
            if file:
                file.write(json.dumps(line).encode() + b"\n")

        job = _job(opts, command.settings)
        is_complete = _compare_all([replace(job, spider=name) for name in names], known, keep)
        summary.notices += ["The comparison was interrupted."] * (not is_complete)
        result = {**summary.result(), "malformed_lines": []}
        if page:
            again = "scrapy charset compare --changes FILE"
            listing = listing_command([opts.changes]) if file else again
            page.write(webpage.render(result, listing).encode())
    print_result(result, as_json=opts.json, is_only_copy=not (opts.html or opts.changes))
    if not is_complete:
        return INTERRUPTED
    return NEEDS_A_LOOK * any(
        row["verdict"] in (LOOK_FIRST, NOT_CHECKED) for row in result["spiders"]
    )


def _list_spiders(settings: Settings) -> set[str]:
    try:
        with redirect_stdout(sys.stderr):
            loader = load_object(settings["SPIDER_LOADER_CLASS"]).from_settings(
                settings.frozencopy()
            )
            names = set(loader.list())
    except Exception as error:
        cause = " ".join(" ".join(describe_error(error)).split())
        raise StoreError(f"the project's spiders cannot be loaded: {cause}") from None
    if not names:
        raise StoreError("there are no spiders here; run compare in a Scrapy project")
    return names


def _job(opts: argparse.Namespace, settings: Settings) -> Job:
    given = {
        name: settings[name]
        for name in map(str, settings)
        if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
        and (name != "JOBDIR" or settings[name])  # the None is ours, and would hide the project's
    }
    arguments = dict(opts.spider_arguments)
    return Job("", arguments, given, opts.pages, opts.pipelines, opts.cached, opts.timeout)


def _compare_all(jobs: list[Job], known: set[str], keep: Callable[[Line], None]) -> bool:
    """Returns False if it was interrupted. What is known by then is kept."""
    done = 0
    try:
        with tqdm(
            total=len(jobs), unit="spider", leave=False, disable=None, file=sys.stderr
        ) as bar:
            for job in jobs:
                about = printable(f"[{done + 1}/{len(jobs)}] {job.spider}")
                if bar.disable:  # in a log, where there is no bar
                    print(f"{about} ...", file=sys.stderr)
                own = Summary()
                for line in _lines(job, known, bar):
                    keep(line)
                    own.add(line)
                done += 1
                verdict = LABELS[own.result()["spiders"][0]["verdict"]]
                bar.write(f"{about}: {verdict}", sys.stderr)
                bar.update()
    except KeyboardInterrupt:
        for job in jobs[done:]:
            keep(not_compared(job, "the comparison was interrupted"))
    return done == len(jobs)


def _lines(job: Job, known: set[str], bar: tqdm[Any]) -> Iterator[Line]:
    def show(run: str, pages: int) -> None:
        bar.set_description_str(printable(f"{job.spider}: {run}, page {pages}", 60))

    if job.spider in known:
        yield from compare(job, show)
    else:
        yield not_compared(job, "the project has no such spider")
