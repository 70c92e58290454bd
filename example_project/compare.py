"""Crawl the shop without the plugin and with it, and print the products side by side."""

import io
import json
import subprocess
import sys
import unicodedata
from pathlib import Path


def crawl(*options: str) -> dict[str, dict[str, str]]:
    command = [sys.executable, "-m", "scrapy", "crawl", "shop", "-L", "ERROR", "-o", "-:jsonl"]
    output = subprocess.check_output([*command, *options], cwd=Path(__file__).parent)
    return {item["sku"]: item for item in map(json.loads, output.splitlines())}


def show(item: dict[str, str]) -> str:
    text = f"{item['name']} | {item['price']}"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    stock, ours = crawl("-s", "CHARSET_ENABLED=False"), crawl()
    rows = [("page", "stock Scrapy", "with scrapy-charset", "encoding_used")]
    rows += [(s, show(stock[s]), show(ours[s]), ours[s]["encoding_used"]) for s in sorted(ours)]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (size - width(cell)) for cell, size in zip(row, widths, strict=True))
        print("  ".join(cells).rstrip())


if __name__ == "__main__":
    main()
