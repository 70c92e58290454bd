"""Comparing one spider: which runs are made, and the lines of a changes file that they give."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

from ..recording import changes
from ..recording.changes import Change
from ..report.verdicts import counted
from . import process, tracing
from .explaining import Explainer
from .judge import Difference, Judge
from .ledger import Ledger
from .remedies import LAST_RESORT, Remedy, advise
from .runs import Job, Outcome, Trial

Line = dict[str, Any]
# Is told the name of the run, and how many pages it has had.
Progress = Callable[[str, int], object]

_MOST_FIELDS_NAMED = 10


class _Run(NamedTuple):
    outcome: Outcome
    folder: Path


def compare(job: Job, progress: Progress) -> Iterator[Line]:
    yield changes.opening_line(job.spider, changes.COMPARED)
    with TemporaryDirectory(prefix="scrapy-charset-") as folder, ExitStack() as stack:
        yield from _Comparison(job, Path(folder), progress, stack).lines()


def not_compared(job: Job, reason: str) -> Line:
    return _closing_line(job, Outcome(), [], reason)


class _Comparison:
    def __init__(self, job: Job, folder: Path, progress: Progress, stack: ExitStack) -> None:
        self._job, self._folder, self._progress, self._stack = job, folder, progress, stack

    def lines(self) -> Iterator[Line]:
        job = self._job
        crawl = self._run("crawl", "record", is_traced=job.pipelines).outcome
        if reason := crawl.failure or _why_nothing_seen(crawl):
            last_frame = " ".join(map(str.strip, crawl.frames.splitlines()[-2:]))
            yield _closing_line(job, crawl, [last_frame] if last_frame else [], reason)
            return
        # The crawl itself is not compared, since its pages come in another order every time.
        off = self._run("replay, off", "off")
        if off.outcome.failure:
            yield _closing_line(job, crawl, [], f"in a replay {off.outcome.failure}")
            return
        on = self._run("replay, on", "on")
        notes = _notes(job, crawl, off.outcome)
        if "rewritten" in on.outcome.kinds:
            notes.append("A response.body is rewritten. A file saved from it was not compared.")
        if on.outcome.failure:
            change = Change(("error",), "", "", f"with the plugin {on.outcome.failure}")
            yield self._line(Difference(None, None, change, on.outcome.frames), LAST_RESORT)
            yield _closing_line(job, off.outcome, notes)
            return

        judge, advice = self._judge(off, on, None), ""
        if any(difference.needs_a_look for difference in judge):
            # After the other two, so that a clock that has moved between those has moved here too.
            control = self._run("replay, off again", "off")
            if control.outcome.failure:
                yield _closing_line(job, crawl, [], f"in a replay {control.outcome.failure}")
                return
            judge = self._judge(off, on, control)
            if places := {difference.place for difference in judge if difference.needs_a_look}:
                advice = advise(on.outcome.kinds, partial(self._helps, off, control, places))
        yield from (self._line(difference, advice) for difference in judge)
        if varying := judge.variation.columns:
            names = ", ".join(sorted(varying)[:_MOST_FIELDS_NAMED])
            notes.append(f"These vary by themselves, and are compared only in part: {names}.")
        unchecked = _why_not_replayed(crawl, off.outcome)
        if job.pipelines and not (unchecked or advice):
            unchecked = self._why_not_reached(crawl, notes)
        yield _closing_line(job, off.outcome, notes, unchecked)

    def _why_not_reached(self, crawl: Outcome, notes: list[str]) -> str | None:
        """In a replay of its own, since tracing slows a spider, and it may notice that."""
        replay = self._run("replay, traced", "off", is_traced=True).outcome
        if replay.failure:
            return f"in a replay {replay.failure}"
        lines = tracing.passed_over(crawl, replay)
        if line := next(filter(crawl.trace.with_item.__contains__, lines), None):
            return f"{tracing.describe(line)}. If it remembers earlier runs, start each one empty"
        if lines:
            notes.append(f"Not checked: {tracing.describe(lines[0])}.")
        return None

    def _run(
        self,
        name: str,
        mode: Literal["record", "off", "on"],
        remedies: tuple[Remedy, ...] = (),
        *,
        is_traced: bool = False,
    ) -> _Run:
        trial = Trial(self._job, mode, self._folder, self._folder / name, remedies, is_traced)
        self._progress(name, 0)
        return _Run(process.run(trial, partial(self._progress, name)), trial.folder)

    def _judge(
        self, off: _Run, on: _Run, control: _Run | None, stack: ExitStack | None = None
    ) -> Judge:
        def ledger(run: _Run) -> Ledger:
            return (stack or self._stack).enter_context(closing(Ledger(run.folder)))

        with_plugin = ledger(on)
        explainer = Explainer(with_plugin, on.outcome)
        return Judge(ledger(off), with_plugin, ledger(control) if control else None, explainer)

    def _helps(
        self, off: _Run, control: _Run, places: set[tuple[str, str]], remedies: tuple[Remedy, ...]
    ) -> bool:
        trial = self._run("trying settings", "on", remedies)
        with ExitStack() as stack:
            stack.callback(shutil.rmtree, trial.folder)
            # A value or request that differs only now does so because the clock has moved on.
            return not trial.outcome.failure and not any(
                found.needs_a_look
                and (found.place in places or found.place[0] not in ("changed", "request"))
                for found in self._judge(off, trial, control, stack)
            )

    def _line(self, difference: Difference, advice: str) -> Line:
        line = changes.line(self._job.spider, difference.url, difference.field, difference.change)
        if difference.needs_a_look:
            line["advice"] = advice
        if difference.traceback:
            line["traceback"] = difference.traceback
        return line


def _http_errors(run: Outcome) -> list[str]:
    return [f"{n} got HTTP {status}" for status, n in sorted(run.statuses.items()) if status >= 400]


def _why_nothing_seen(run: Outcome) -> str | None:
    """Items that were made from error pages, or by an errback, say nothing of the real pages."""
    errors = sum(count for status, count in run.statuses.items() if status >= 400)
    all_failed = (errors or run.failed_downloads) and errors == run.pages
    if run.items and not all_failed:
        return None
    causes = _http_errors(run)
    if run.first_error:
        causes.append(run.first_error[:200])
    if run.not_cached:
        causes.append(f"{counted(run.not_cached, 'request{s}')} not in the HTTP cache")
    if run.reached_limit:
        causes.append("raise --pages")
    pages = counted(run.pages, "page{s}")
    return "; ".join(
        ["every request failed" if run.items else f"no item came from {pages}", *causes]
    )


def _why_not_replayed(crawl: Outcome, replay: Outcome) -> str | None:
    """Each callback counts by itself, or a listing's many items would stand for every page."""
    cause = replay.first_error or "its requests vary, or it remembers earlier runs"
    pages = (
        (replay.callbacks[name], count, name) for name, count in sorted(crawl.callbacks.items())
    )
    for replayed, crawled, name in [(replay.items, crawl.items, None), *pages]:
        if 2 * replayed < crawled:
            total = (
                f"{counted(crawled, 'page{s}')} for {name}" if name else counted(crawled, "item{s}")
            )
            return f"a replay gave {replayed} of the crawl's {total}: {cause[:200]}"
    return None


def _notes(job: Job, crawl: Outcome, replay: Outcome) -> list[str]:
    notes = []
    if crawl.skipped_pipelines:
        notes.append("Its pipelines were not checked: add --pipelines.")
    if names := ", ".join(crawl.skipped_extensions):
        notes.append(f"These extensions were not checked: {names}.")
    if crawl.opts_out:
        notes.append("It sets CHARSET_ENABLED = False, and was compared as if it did not.")
    if crawl.reached_limit:
        notes.append(f"It has more pages than --pages {job.pages}.")
    if errors := _http_errors(crawl):
        notes.append(f"Of its pages, {', '.join(errors)}.")
    if crawl.not_cached:
        notes.append(f"Not in the HTTP cache: {counted(crawl.not_cached, 'request{s}')}.")
    if replay.items < crawl.items:
        notes.append(f"Replays gave only {replay.items} of the crawl's {crawl.items} items.")
    if replay.first_error:
        notes.append(
            f"It has errors or drops without the plugin too, as: {replay.first_error[:200]}"
        )
    return notes


def _closing_line(job: Job, run: Outcome, notes: list[str], unchecked: str | None = None) -> Line:
    closed = changes.Closed(
        changes.COMPARED, run.pages, run.items, run.finish_reason, run.added_field
    )
    line = changes.closing_line(job.spider, closed)
    line["closed"] |= {"pipelines": job.pipelines, "unchecked": unchecked, "notes": notes}
    line["closed"]["unreached"] = sorted(name for name, pages in run.callbacks.items() if not pages)
    return line
