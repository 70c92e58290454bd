"""Running one crawl in a process of its own, which no spider can take down with it.

A spider may also want its own reactor, and keep state in its class or module.
"""

from __future__ import annotations

import multiprocessing
import os
import pickle
import random
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from scrapy.settings import default_settings
from scrapy.utils.project import get_project_settings

from .. import compat
from .errors import describe_error
from .isolation import Unsafe, isolate
from .runs import Outcome, Trial
from .witness import Witness

_POLL = 0.1
_GRACE = 5
_LONGEST_SOCKET_FOLDER = 70  # the fork server's socket goes there, and its path has a limit


@cache
def _processes() -> Any:
    # Or the order of a set would differ from run to run.
    os.environ.setdefault("PYTHONHASHSEED", "0")
    has_room = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_SOCKET_FOLDER
    if not has_room or "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    # Importing Scrapy takes longer than most replays, so the runs are forked after that.
    context = multiprocessing.get_context("forkserver")
    paths = [
        default_settings.DOWNLOAD_HANDLERS_BASE["http"],
        *default_settings.DOWNLOADER_MIDDLEWARES_BASE,
        *default_settings.SPIDER_MIDDLEWARES_BASE,
    ]
    modules = [path.rpartition(".")[0] for path in paths]
    context.set_forkserver_preload([__name__, "scrapy.core.engine", *modules])
    return context


def run(trial: Trial, show_pages: Callable[[int], object]) -> Outcome:
    trial.folder.mkdir()
    progress = _processes().RawArray("q", 2)  # pages, and signs of life
    process = _processes().Process(target=_main, args=(trial, progress))
    process.start()
    try:
        is_stuck = _wait(process, progress, trial.job.timeout, show_pages)
    finally:
        _end(process)
    if is_stuck:
        return Outcome(f"it made no progress for {trial.job.timeout} s (--timeout)")
    if not (told := trial.folder / "outcome").exists():
        return Outcome(f"its process died, with exit code {process.exitcode}")
    outcome: Outcome = pickle.loads(told.read_bytes())
    return outcome


def _end(process: Any) -> None:
    try:
        process.terminate()  # on which Scrapy closes the spider, and with it any browser
        process.join(_GRACE)
    finally:  # also after a second Ctrl-C
        process.kill()
        process.join()


def _wait(process: Any, progress: Any, timeout: int, show_pages: Callable[[int], object]) -> bool:
    """Returns True if the process is stuck."""
    seen, since = 0, time.monotonic()
    while process.exitcode is None:
        process.join(_POLL)
        if progress[1] != seen:
            seen, since = progress[1], time.monotonic()
            show_pages(progress[0])
        elif time.monotonic() - since > timeout:
            return True
    return False


def _main(trial: Trial, progress: Any) -> None:
    # What a spider prints must not end up in `--json`.
    os.dup2(2 if trial.job.settings.get("LOG_ENABLED") else os.open(os.devnull, os.O_WRONLY), 1)
    # The old stream may still take that for a Windows console, or lack a page's characters.
    sys.stdout = open(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
    random.seed(str(trial.tape))  # a spider that shuffles its start URLs does so alike in each run
    witness = Witness(trial, progress)
    try:
        settings = get_project_settings()
        settings.setdict(trial.job.settings, priority="cmdline")
        process = compat.crawler_process(settings)
        crawler = process.create_crawler(trial.job.spider)
        isolate(crawler, trial, witness)
        compat.crawl_to_the_end(process, crawler, trial.job.arguments)
    except Unsafe as error:
        witness.outcome.failure = str(error)
    except (Exception, SystemExit) as error:
        message, witness.outcome.frames = describe_error(error)
        witness.outcome.failure = f"it failed to start: {message}"
    witness.finish()
    (trial.folder / "outcome").write_bytes(pickle.dumps(witness.outcome))
