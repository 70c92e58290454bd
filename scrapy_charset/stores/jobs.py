"""Doing jobs in order, on one core or several, with the same results."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any

from .errors import StoreError
from .examiner import Columns, Job, Outcome, Task, examine


def run_jobs(
    jobs: Iterable[Job[Any]], task: Task, columns: Columns, cores: int
) -> Iterator[Outcome]:
    """Each job knows what all those before it have shown about the columns."""
    if cores == 1:
        for job in jobs:
            yield (outcome := examine(job, task, columns))
            columns = outcome.columns
        return
    waiting: deque[tuple[Job[Any], Columns, Future[Outcome]]] = deque()

    def finish() -> Outcome:
        nonlocal columns
        job, assumed, future = waiting.popleft()
        # It was started before an earlier job showed something new, which happens a few times.
        outcome = future.result() if assumed == columns else examine(job, task, columns)
        columns = outcome.columns
        return outcome

    # Spawned, so that no worker inherits a database connection or a half-written file.
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _start_worker)
    try:
        for job in jobs:
            waiting.append((job, columns, pool.submit(examine, job, task, columns)))
            if len(waiting) > cores + 1:
                yield finish()
        while waiting:
            yield finish()
    except BrokenExecutor:
        raise StoreError("a worker process died, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process tidies up
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
