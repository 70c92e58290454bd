"""`scrapy charset repair` on a mostly clean export."""

from __future__ import annotations

import csv
import io
import json
import os
import random
import sys
import tempfile
from pathlib import Path

from . import corpus
from .measuring import print_row, run_python

GARBLED_SHARE = 0.02


def _export(kind: str, rows: int) -> bytes:
    chance, texts = random.Random(0), corpus.catalog()
    file = io.StringIO()
    for index in range(rows):
        name, category, *sentences = chance.choices(texts, k=5)
        row = {
            "url": f"https://shop.example.com/products/{index}",
            "name": corpus.misread(name, "cp1252") if chance.random() < GARBLED_SHARE else name,
            "category": category,
            "description": " ".join(sentences),
            "price": f"{index % 500}.90",
        }
        if kind == "csv":
            csv.writer(file).writerows([row, row.values()][bool(index) :])
        else:
            print(
                json.dumps(row, ensure_ascii=False) if kind == "jsonl" else row["description"],
                file=file,
            )
    return file.getvalue().encode()


def _repair(path: Path) -> tuple[str, ...]:
    return "-m", "scrapy", "charset", "repair", str(path), "-o", os.devnull


def against_ftfy() -> None:
    rows = 200_000
    print_row(f"{rows} rows", "speed over the ftfy loop's", heading=True)
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("jsonl", "csv"):
            path = Path(folder, f"items.{kind}")
            path.write_bytes(_export(kind, rows))
            ours, theirs = run_python(*_repair(path)), run_python("-m", __name__, path)
            print_row(kind, f"{theirs.cpu / ours.cpu:.1f}x")


def streaming() -> None:
    print_row("1 GB of", "peak memory", heading=True)
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("jsonl", "csv", "txt"):
            part, path = _export(kind, 20_000), Path(folder, f"items.{kind}")
            with path.open("wb") as file:
                file.writelines([part] * (10**9 // len(part) + 1))
            print_row(kind, f"{run_python(*_repair(path)).megabytes:.0f} MB")
            path.unlink()


def _ftfy_loop(path: str) -> None:
    """What a user would write instead."""
    from ftfy import fix_text

    with (
        open(path, encoding="utf-8", newline="") as source,
        open(os.devnull, "w", encoding="utf-8") as sink,
    ):
        if path.endswith(".csv"):
            csv.writer(sink).writerows(map(fix_text, row) for row in csv.reader(source))
        else:
            for row in map(json.loads, source):
                print(
                    json.dumps({k: fix_text(v) for k, v in row.items()}, ensure_ascii=False),
                    file=sink,
                )


if __name__ == "__main__":
    _ftfy_loop(sys.argv[1])
