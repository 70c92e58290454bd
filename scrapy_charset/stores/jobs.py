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


class Workers:
    """One pool serves all the files or tables of a command, since starting it takes seconds."""

    def __init__(self, cores: int = 1) -> None:
        self._cores = cores
        # Spawned, so that no worker inherits a database connection or a half-written file.
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(cores, context, _start_worker) if cores > 1 else None

    def run(self, jobs: Iterable[Job[Any]], task: Task, columns: Columns) -> Iterator[Outcome]:
        """Each job knows what all those before it have shown about the columns."""
        if not self._pool:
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

        try:
            for job in jobs:
                waiting.append((job, columns, self._pool.submit(examine, job, task, columns)))
                if len(waiting) > self._cores + 1:
                    yield finish()
            while waiting:
                yield finish()
        except BrokenExecutor:
            raise StoreError("a worker process died, perhaps for lack of memory") from None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process tidies up
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
