"""`scrapy charset repair`: the pipeline's cleaning, applied to stored data."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, Any

from scrapy.commands import ScrapyCommand

from ..config import Config
from ..recording import changes
from ..stores.destination import checked_file, open_output
from ..stores.errors import StoreError
from ..stores.examiner import Finding, Task
from ..stores.jobs import Workers
from ..stores.locations import is_url, store_kind, without_password
from ..stores.suffixes import check_output_name
from ..text.clean import Options
from .opening import open_input, open_parts
from .output import Numbers, Refusals, print_json, snippet
from .parts import Part, Store, naming_errors
from .repair_summary import Result, describe, total_of
from .tally import NO_KEY, Tally, locate, task_for

PREVIEWED_CHANGES = 10


class Repairer(Tally):
    def __init__(self, name: str, task: Task, workers: Workers | None = None) -> None:
        super().__init__(name, task, workers)
        self.changes_file: IO[bytes] | None = None
        self.changed_values = 0
        self.changed_rows = Numbers()
        self.examples: list[dict[str, Any]] = []
        self.refusals = Refusals()
        self.is_complete, self.lacks_bom = True, False
        self._store: dict[str, str] = {}

    def add(self, finding: Finding) -> None:
        place, before, cleaned = finding
        if self.changes_file:
            line = changes.string_line(self.name, None, place.field, before, cleaned)
            self.changes_file.write(json.dumps(line | locate(place)).encode() + b"\n")
        if (after := cleaned.text) != before:
            self.changed_values += 1
            self.changed_rows.add(place.row, place.sheet)
            if len(self.examples) < PREVIEWED_CHANGES:
                texts = {"before": snippet(before, after), "after": snippet(after, before)}
                self.examples.append({**locate(place), "field": place.field, **texts})

    def preview(self, store: Store) -> None:
        for _ in store.outputs:
            if not self.changes_file and len(self.examples) == PREVIEWED_CHANGES:
                # A job may be left that holds only the data's closing tag.
                self.is_complete = sum(1 for _ in zip(range(2), store.outputs, strict=False)) < 2
                break

    def finish(self, store: Store) -> None:
        self._store = {"format": store.format, "encoding": store.encoding}
        self.lacks_bom = bool(store.source and not store.source.has_bom)

    @property
    def fell_short(self) -> bool:
        has_no_key = any(kept["reason"] == NO_KEY for kept in self.summary()["not_repaired"])
        return bool(self.refusals.count or self.missing_rows or has_no_key)

    def result(self) -> Result:
        return {
            **self._store,
            "complete": self.is_complete and not self.missing_rows,
            "rows": self.rows,
            "changed_rows": len(self.changed_rows),
            "changed_values": self.changed_values,
            "examples": self.examples,
            **self.summary(),
        }


def run(opts: argparse.Namespace, config: Config, command: ScrapyCommand) -> int:
    is_database = store_kind(opts.file) == "sql"
    _check_destinations(opts, is_database)
    options = _options(opts, config, is_database)
    task = task_for(options, opts, config)
    with (
        closing(Workers(opts.jobs)) as workers,
        open_parts(opts.file, opts) as parts,
        ExitStack() as stack,
    ):
        work = [(part, Repairer(part.name, task, workers)) for part in parts]
        if opts.changes:
            file = stack.enter_context(open_output(opts.changes, _input(opts.file, stack)))
            for _, repairer in work:
                repairer.changes_file = file
        (_apply if opts.apply else _write)(work, opts)
    whole = {"version": 1, "file": without_password(opts.file), "output": opts.output}
    whole |= {"undo_file": opts.undo_file} if is_database else {}
    results = [
        whole
        | part.identity
        | repairer.result()
        | (repairer.refusals.summary() if is_database else {})
        for part, repairer in work
    ]
    result = results[0] if parts[0].is_alone else total_of(results, whole)
    console = sys.stderr if "-" in (opts.output, opts.changes) else sys.stdout
    if opts.json:
        print_json(result, console)
    else:
        lacking_bom = [repairer.lacks_bom and not opts.bom for _, repairer in work]
        print(*describe(result, [part.name for part in parts], lacking_bom), sep="\n", file=console)
    return int(any(r.fell_short or (opts.apply and r.mislabelled) for _, r in work))


def _input(name: str, stack: ExitStack) -> IO[bytes] | None:
    """Only so that no output can take its place. A named pipe must not be opened twice."""
    return stack.enter_context(open_input(name)) if name == "-" or os.path.isfile(name) else None


def _write(work: list[tuple[Part, Repairer]], opts: argparse.Namespace) -> None:
    """Write the files, or only preview."""
    folder = work[-1][0].folder if opts.output else None
    with ExitStack() as stack:
        root = stack.enter_context(folder.copy(opts.output)) if folder else None
        for part, repairer in work:
            with part.open(repairer) as store:
                for lost in store.dropped:
                    repairer.warn(f"the output is written without the input's {lost}")
                if not (opts.output and store.write):
                    repairer.preview(store)
                elif root and part.path:
                    with checked_file(root / part.path, store.packing) as file:
                        shutil.copymode(part.file, root / part.path)
                        store.write(store.outputs, file, str(root / part.path))
                else:
                    check_output_name(opts.output, part.file, (store.format, *store.also))
                    # In a.parquet.gz, the suffix names the codec inside. No reader would unpack it.
                    may_pack = store.format != "parquet"
                    with open_output(opts.output, store.stream, may_pack=may_pack) as file:
                        store.write(store.outputs, file, opts.output)
                repairer.finish(store)


def _apply(work: list[tuple[Part, Repairer]], opts: argparse.Namespace) -> None:
    from .applying import Applier

    with ExitStack() as stack:
        stores = [(stack.enter_context(part.open(repairer)), repairer) for part, repairer in work]
        with naming_errors(without_password(opts.file)):
            applier = Applier(opts, stores)
            undo = stack.enter_context(applier.open_undo_file())
        for (part, _), (store, repairer) in zip(work, stores, strict=True):
            repairer.refusals.table = None if part.is_alone else part.table
            applier.apply(store, repairer, undo, repairer.refusals)
            repairer.finish(store)


def _check_destinations(opts: argparse.Namespace, is_database: bool) -> None:
    if "" in (opts.output, opts.changes):
        raise StoreError("-o and --changes need the name of a file")
    if is_database and opts.output:
        raise StoreError("a database is repaired in place: give --apply --undo-file FILE, not -o")
    if is_database and bool(opts.apply) != bool(opts.undo_file):
        raise StoreError("--apply and --undo-file FILE go together")
    is_folder = opts.file != "-" and os.path.isdir(opts.file)
    named = [opts.output, opts.changes, opts.undo_file]
    named.append((is_folder or (is_database and not is_url(opts.file))) and opts.file)
    paths = [Path(os.path.realpath(path) if path != "-" else path) for path in named if path]
    if len(set(paths)) < len(paths):
        raise StoreError("the input, -o, --changes and --undo-file must all be different files")
    if is_folder and any(a in b.parents for a in paths for b in paths):
        raise StoreError("none of the input folder, -o and --changes may be inside another")


def _options(opts: argparse.Namespace, config: Config, is_database: bool) -> Options:
    """Programs may rely on a database's exact values, so only repair is done there unasked."""
    if not (is_database or opts.repair_only or opts.strip or opts.normalize or opts.trim):
        return config.cleaning._replace(unescape=opts.unescape or config.cleaning.unescape)
    form = (config.cleaning.normalization or "NFC") if opts.normalize else None
    return Options(config.repairs, opts.strip, form, opts.trim, opts.unescape)
