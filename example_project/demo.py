"""Compare the example's spiders, then print the shop's products without the plugin and with it."""

import io
import json
import subprocess
import sys
import unicodedata
from pathlib import Path

PROJECT = Path(__file__).parent


def crawl(*options: str) -> dict[str, dict[str, str]]:
    command = [sys.executable, "-m", "scrapy", "crawl", "shop", "-L", "ERROR", "-o", "-:jsonl"]
    output = subprocess.check_output([*command, *options], cwd=PROJECT)
    return {item["sku"]: item for item in map(json.loads, output.splitlines())}


def show(item: dict[str, str]) -> str:
    text = f"{item['name']} | {item['price']}"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print("1. scrapy charset compare --all\n", flush=True)
    page = Path("compare.html").resolve()
    compare = ["scrapy", "charset", "compare", "--all", "--html", str(page)]
    if subprocess.call([sys.executable, "-m", *compare], cwd=PROJECT) > 1:  # 1 is "look first"
        sys.exit("The comparison failed.")
    print(f"\nThe same as a page: {page}\n\n2. scrapy crawl shop\n")
    stock, ours = crawl("-s", "CHARSET_ENABLED=False"), crawl()
    rows = [("page", "stock Scrapy", "with scrapy-charset", "encoding_used")]
    rows += [(s, show(stock[s]), show(ours[s]), ours[s]["encoding_used"]) for s in sorted(ours)]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (size - width(cell)) for cell, size in zip(row, widths, strict=True))
        print("  ".join(cells).rstrip())


if __name__ == "__main__":
    main()
