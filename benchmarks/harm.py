"""How many right values are changed or flagged, and how many honest pages of them are misread."""

from __future__ import annotations

import ftfy

from scrapy_charset import decode, repair_text, scan_text

from . import real
from .measuring import print_row


def run() -> None:
    columns = ("right values", "changed", "by ftfy", "flagged", "honest pages", "misread")
    print_row("data set", "holds", *columns, "listed beside UTF-8", "spoiled", heading=True)
    rows = []
    for package, (holds, _, _) in real.SETS.items():
        values = [value for value in real.values(package) if value not in real.GARBLED]
        pages, listed = list(real.honest_pages(values)), list(real.listed_beside_utf8(values))
        row = (
            len(values),
            sum(repair_text(value) != value for value in values),
            sum(ftfy.fix_encoding(value) != value for value in values),
            sum(scan_text(value).suspect > 0 for value in values),
            len(pages),
            sum(decode(body, header).text != text for text, body, header in pages),
            len(listed),
            sum(right != read for right, read in listed),
        )
        print_row(package, holds, *row)
        rows.append(row)
    total, *counts = map(sum, zip(*rows, strict=True))
    print_row("all", "", total, *counts)
    print_row(
        "per million", "", "", *(f"{1e6 * count / total:.1f}" for count in counts[:3]), *[""] * 4
    )
