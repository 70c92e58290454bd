"""`scrapy charset repair` on mostly clean stores, and `report` on many lines."""

from __future__ import annotations

import csv
import json
import os
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, cycle, islice
from pathlib import Path
from xml.sax.saxutils import escape

import ftfy
import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa
import xlsxwriter

from . import corpus
from .measuring import Usage, print_row, run_python

ROWS = 1_000_000
GARBLED_SHARE = 0.01
FIELDS = ("id", "url", "name", "description")
# URLs of PostgreSQL, MariaDB or MySQL databases to measure too. Their table `bench` is replaced.
DATABASES = os.environ.get("BENCH_DATABASES", "").split()


def _rows(count: int) -> Iterator[tuple[int, str, str, str]]:
    chance = random.Random(0)
    texts = [text for text in corpus.catalog() if text.isprintable() and text == text.strip()]
    for index in range(count):
        name, *sentences = chance.choices(texts, k=3)
        name = corpus.misread(name, "cp1252") if chance.random() < GARBLED_SHARE else name
        yield index, f"https://shop.example.com/products/{index}", name, " ".join(sentences)


def _write(path: Path, count: int) -> None:
    records = (dict(zip(FIELDS, row, strict=True)) for row in _rows(count))
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(list(records)), path)
    elif path.suffix == ".xlsx":
        options = {"strings_to_urls": False, "strings_to_formulas": False}
        with xlsxwriter.Workbook(
            path, {**options, "constant_memory": "inline" in path.name}
        ) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([FIELDS, *_rows(count)]):
                sheet.write_row(number, 0, row)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            if path.suffix == ".csv":
                csv.writer(file).writerows([FIELDS, *_rows(count)])
            elif path.suffix == ".jsonl":
                file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
            elif path.suffix == ".json":
                json.dump({"items": list(records)}, file, ensure_ascii=False)
            else:
                items = (
                    f"<item><name>{escape(r[2])}</name><text>{escape(r[3])}</text></item>"
                    for r in _rows(count)
                )
                file.writelines(["<items>", *items, "</items>"])


def _fill(url: str) -> None:
    key = sa.Column("id", sa.Integer, primary_key=True, autoincrement=False)
    table = sa.Table(
        "bench", sa.MetaData(), key, *(sa.Column(name, sa.Text) for name in FIELDS[1:])
    )
    with sa.create_engine(url).begin() as connection:
        table.drop(connection, checkfirst=True)
        table.create(connection)
        rows = _rows(ROWS)
        while batch := [dict(zip(FIELDS, row, strict=True)) for row in islice(rows, 10_000)]:
            connection.execute(table.insert(), batch)


def _charset(*arguments: object) -> Usage:
    return run_python("-m", "scrapy", "charset", *arguments)


def _beside_peer(*arguments: object) -> tuple[Usage, float]:
    """A command's usage, and ftfy's CPU time for all the rows. Run at once, they share noise."""
    batch, seconds, count = [row[1:] for row in _rows(50_000)], 0.0, 0
    with ThreadPoolExecutor(1) as pool:
        command = pool.submit(_charset, *arguments)
        for rows in cycle([batch[at : at + 1000] for at in range(0, len(batch), 1000)]):
            start = time.thread_time()
            for text in chain.from_iterable(rows):
                ftfy.fix_encoding(text)
            seconds, count = seconds + time.thread_time() - start, count + len(rows)
            if command.done():
                break
    return command.result(), seconds * ROWS / count


def stores() -> None:
    print_row("store", "CPU time over ftfy's", "by the clock", "peak memory", heading=True)

    def measure(name: str, *arguments: object) -> None:
        usage, peer = _beside_peer("repair", *arguments, "--json")
        result = json.loads(usage.output)
        assert result["rows"] == ROWS
        assert result["changed_values"] > ROWS * GARBLED_SHARE / 4
        ratios = (f"{seconds / peer:.2f}x" for seconds in (usage.cpu, usage.wall))
        print_row(name, *ratios, f"{usage.megabytes:.0f} MB")

    with tempfile.TemporaryDirectory() as folder:
        for kind in ("jsonl", "csv", "parquet", "xlsx", "inline.xlsx"):
            _write(path := Path(folder, f"items.{kind}"), ROWS)
            measure(kind, path, "-o", Path(folder, "out"))
        for number, url in enumerate([f"sqlite:///{folder}/shop.db", *DATABASES]):
            _fill(url)
            options = ("--table", "bench", "--apply", "--undo-file", Path(folder, f"undo{number}"))
            measure(sa.make_url(url).get_backend_name(), url, *options)


def jobs() -> None:
    print_row("400,000 rows of", "speed with --jobs 2", heading=True)
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("jsonl", "csv", "parquet"):
            _write(path := Path(folder, f"items.{kind}"), 400_000)
            one, two = (_charset("repair", path, "-o", f"{path}.{n}", "--jobs", n) for n in (1, 2))
            assert Path(f"{path}.1").read_bytes() == Path(f"{path}.2").read_bytes()
            print_row(kind, f"{one.wall / two.wall:.2f}x")


def streaming() -> None:
    print_row("one line of", "30,000 rows", "300,000 rows", heading=True)
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("json", "xml"):
            cells = []
            for count in (30_000, 300_000):
                _write(path := Path(folder, f"items.{kind}"), count)
                peak = _charset("repair", path, "-o", os.devnull).megabytes
                cells.append(f"{peak:.0f} MB for {path.stat().st_size / 1e6:.0f} MB")
            print_row(kind, *cells)


def report() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "changes.jsonl")
        with path.open("w") as file:
            for index, _, name, text in _rows(ROWS):
                where = {
                    "spider": f"s{index % 300}",
                    "url": f"http://h{index % 50_000}.example/{index}",
                }
                kinds = [("repaired", "trimmed", "lost")[index % 3]]
                line = {
                    "version": 1,
                    **where,
                    "field": "name",
                    "kinds": kinds,
                    "before": text,
                    "after": name,
                }
                print(json.dumps(line), file=file)
        usage = _charset("report", path, "--html", Path(folder, "page.html"))
    print(f"{ROWS} lines, 300 spiders, 50,000 hosts: {usage.cpu:.0f} s, {usage.megabytes:.0f} MB")
