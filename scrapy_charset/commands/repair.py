"""`scrapy charset repair`: the pipeline's cleaning, applied to an export."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from typing import IO, Any

from scrapy.commands import ScrapyCommand

from ..config import Config
from ..printable import printable
from ..recording import changes
from ..stores.destination import open_output
from ..stores.errors import StoreError
from ..stores.examiner import Finding, Task
from ..stores.locations import is_url, store_kind, without_password
from ..text.clean import Options
from ..text.evidence import stated
from .opening import Store, open_store
from .output import Numbers, Refusals, print_json, quoted, snippet
from .tally import Tally, describe_leftovers, locate, spell_location

PREVIEWED_CHANGES = 10


class Repairer(Tally):
    def __init__(self, name: str, task: Task, cores: int = 1) -> None:
        super().__init__(name, task, cores)
        self.changes_file: IO[bytes] | None = None
        self.changed_values = 0
        self.changed_rows = Numbers()
        self.examples: list[dict[str, Any]] = []

    def add(self, finding: Finding) -> None:
        place, before, cleaned = finding
        if self.changes_file:
            line = changes.string_line(self.name, None, place.field, before, cleaned)
            self.changes_file.write(json.dumps(line | locate(place)).encode() + b"\n")
        if (after := cleaned.text) != before:
            self.changed_values += 1
            self.changed_rows.add(place.row)
            if len(self.examples) < PREVIEWED_CHANGES:
                texts = {"before": snippet(before, after), "after": snippet(after, before)}
                self.examples.append({**locate(place), "field": place.field, **texts})


def run(opts: argparse.Namespace, config: Config, command: ScrapyCommand) -> int:
    is_database, name = store_kind(opts.file) == "sql", without_password(opts.file)
    _check_destinations(opts, is_database)
    task = Task(
        _options(opts, config, is_database),
        config.skip_fields,
        stated(opts.misread_from, opts.read_as),
    )
    repairer, refusals, complete = Repairer(name, task, opts.jobs), Refusals(), True
    with open_store(opts.file, opts, repairer) as store, ExitStack() as stack:
        if opts.changes:
            repairer.changes_file = stack.enter_context(open_output(opts.changes, store.stream))
        if opts.apply:
            _apply(store, repairer, opts, refusals)
        elif opts.output and store.write:
            store.write(store.outputs, stack.enter_context(open_output(opts.output, store.stream)))
        else:
            for _ in store.outputs:
                if not opts.changes and len(repairer.examples) == PREVIEWED_CHANGES:
                    complete = _is_at_the_end(store)
                    break
    result = {
        "version": 1,
        "file": name,
        "output": opts.output,
        "format": store.format,
        "encoding": store.encoding,
        "complete": complete,
        "rows": repairer.rows,
        "changed_rows": len(repairer.changed_rows),
        "changed_values": repairer.changed_values,
        "examples": repairer.examples,
        **repairer.summary(),
        **({"undo_file": opts.undo_file, **refusals.summary()} if is_database else {}),
    }
    console = sys.stderr if "-" in (opts.output, opts.changes) else sys.stdout
    if opts.json:
        print_json(result, console)
    else:
        needs_bom = bool(store.source and not (store.source.has_bom or opts.bom))
        print(*_describe(result, needs_bom), sep="\n", file=console)
    return int(bool(refusals.count))


def _is_at_the_end(store: Store) -> bool:
    """A job may be left that holds only the data's closing tag."""
    return sum(1 for _ in zip(range(2), store.outputs, strict=False)) < 2


def _check_destinations(opts: argparse.Namespace, is_database: bool) -> None:
    if "" in (opts.output, opts.changes):
        raise StoreError("-o and --changes need the name of a file")
    if is_database and opts.output:
        raise StoreError("a database is repaired in place: give --apply --undo-file FILE, not -o")
    if is_database and bool(opts.apply) != bool(opts.undo_file):
        raise StoreError("--apply and --undo-file FILE go together")
    named = [
        opts.output,
        opts.changes,
        opts.undo_file,
        is_database and not is_url(opts.file) and opts.file,
    ]
    paths = [os.path.realpath(path) for path in named if path]
    if len(set(paths)) < len(paths):
        raise StoreError("the input, -o, --changes and --undo-file must all be different files")


def _options(opts: argparse.Namespace, config: Config, is_database: bool) -> Options:
    """Programs may rely on a database's exact values, so only repair is done there unasked."""
    if not (is_database or opts.repair_only or opts.strip or opts.normalize or opts.trim):
        return config.cleaning
    form = (config.cleaning.normalization or "NFC") if opts.normalize else None
    return Options(config.repairs, opts.strip, form, opts.trim)


def _apply(store: Store, repairer: Repairer, opts: argparse.Namespace, refusals: Refusals) -> None:
    from ..stores.sql.undo import UndoFile
    from ..stores.sql.updates import DONE_BEFORE, Updater

    assert store.table
    updater = Updater(store.table)
    database = repairer.name if is_url(opts.file) else os.path.abspath(opts.file)
    with closing(UndoFile(opts.undo_file, store.table, database)) as undo:
        repairer.columns = undo.columns
        for batch in store.outputs:
            refused = updater.apply(batch, partial(undo.record, repairer.columns))
            refusals.add(pair for pair in refused if pair[1] != DONE_BEFORE)


def _describe(result: dict[str, Any], needs_bom: bool) -> Iterator[str]:
    counts = "{changed_values} values in {changed_rows} of {rows} rows".format_map(result)
    if result.get("undo_file"):
        undo_file = printable(result["undo_file"], 1000)
        if refused := result["refused_values"]:
            yield f"Found {counts} to change. NOT CHANGED: {refused} values, for the reasons above."
        else:
            yield f"Changed {counts}."
        yield f"To put them back: scrapy charset undo {undo_file} {printable(result['file'], 1000)}"
    elif result["output"]:
        target = "standard output" if result["output"] == "-" else printable(result["output"], 1000)
        yield f"Changed {counts}, and wrote {target}."
    else:
        for example in result["examples"]:
            yield printable(f"{spell_location(example)}, {printable(example['field'], 40)}")
            yield f"  before  {quoted(example['before'])}"
            yield f"  after   {quoted(example['after'])}"
        extent = "" if result["complete"] else " read so far"
        how = "--apply --undo-file FILE" if "undo_file" in result else "-o OUT"
        yield f"Would change {counts}{extent}. Nothing was written: add {how}."
    if result["encoding"] != "utf-8":
        yield f"The input is in {result['encoding']}. Output is always UTF-8."
        if needs_bom and result["format"] in ("csv", "tsv"):
            yield "Excel garbles UTF-8 CSV that has no BOM: add --bom if it is for Excel."
    yield from describe_leftovers(result)
