"""Audit the shop and write audit.html, then print its products without the plugin and with it."""

import io
import json
import subprocess
import sys
import tempfile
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
    print("1. The audit changes nothing, and records what would change.\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        changes = str(Path(folder, "changes.jsonl"))
        stock = crawl("-s", "CHARSET_AUDIT=True", "-s", f"CHARSET_CHANGES_FILE={changes}")
        report = ["charset", "report", changes, "--html", "audit.html"]
        subprocess.run([sys.executable, "-m", "scrapy", *report], check=True)
    print(f"\nThe same as a page: {Path('audit.html').resolve()}\n\n2. Switched on.\n")
    ours = crawl()
    rows = [("page", "stock Scrapy", "with scrapy-charset", "encoding_used")]
    rows += [(s, show(stock[s]), show(ours[s]), ours[s]["encoding_used"]) for s in sorted(ours)]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (size - width(cell)) for cell, size in zip(row, widths, strict=True))
        print("  ".join(cells).rstrip())


if __name__ == "__main__":
    main()
