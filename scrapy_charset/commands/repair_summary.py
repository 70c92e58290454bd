"""What `repair` says that it did."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from typing import Any

from ..printable import printable
from .output import quoted
from .tally import describe_leftovers, spell_location

Result = dict[str, Any]
_SUMMED = ("rows", "changed_rows", "changed_values", "unread_lines", "refused_values")


def total_of(parts: list[Result], whole: Result) -> Result:
    """*whole* names the folder or database. Row numbers mean something only in *parts*."""
    refusals = [refusal for part in parts for refusal in part.get("refusals", ())]
    return {
        **whole,
        "format": parts[-1]["format"],
        "complete": all(part["complete"] for part in parts),
        **{key: sum(part[key] for part in parts) for key in _SUMMED if key in parts[0]},
        **({"refusals": refusals} if "refusals" in parts[0] else {}),
        "parts": parts,
    }


def describe(result: Result, names: list[str], lacking_bom: list[bool]) -> Iterator[str]:
    if "parts" not in result:
        yield from _examples(result)
        yield from _verdict(result)
        yield from _leftovers(result, lacking_bom[0])
        return
    for part, name, lacks_bom in zip(result["parts"], names, lacking_bom, strict=True):
        lines = [*_examples(part), *_leftovers(part, lacks_bom)]
        if lines or part["changed_values"]:
            counts = ": " + _counts(part) if part["rows"] else ""
            yield from (printable(name, 1000) + counts, *lines, *[""] * bool(lines))
    yield from _verdict(result)


def _counts(result: Result) -> str:
    rows = max(result["rows"], result["changed_rows"])  # a header can change, and is no row
    return f"{result['changed_values']} values in {result['changed_rows']} of {rows} rows"


def _examples(result: Result) -> Iterator[str]:
    for example in () if result.get("undo_file") or result["output"] else result["examples"]:
        yield printable(f"{spell_location(example)}, {printable(example['field'], 40)}")
        yield f"  before  {quoted(example['before'])}"
        yield f"  after   {quoted(example['after'])}"


def _verdict(result: Result) -> Iterator[str]:
    counts = _counts(result)
    if result.get("undo_file"):
        if refused := result["refused_values"]:
            yield f"Found {counts} to change. NOT CHANGED: {refused} values, for the reasons above."
        else:
            yield f"Changed {counts}."
        arguments = shlex.join([result["undo_file"], result["file"]])
        yield printable(f"To put them back: scrapy charset undo {arguments}", 2000)
    elif result["output"]:
        target = "standard output" if result["output"] == "-" else printable(result["output"], 1000)
        yield f"Changed {counts}, and wrote {target}."
    else:
        extent = "" if result["complete"] else " read so far"
        how = "--apply --undo-file FILE" if "undo_file" in result else "-o OUT"
        yield f"Would change {counts}{extent}. Nothing was written: add {how}."


def _leftovers(result: Result, lacks_bom: bool) -> Iterator[str]:
    if result["encoding"] != "utf-8":
        yield f"The input is in {result['encoding']}. Output is always UTF-8."
        if lacks_bom and result["format"] in ("csv", "tsv"):
            yield "Excel garbles UTF-8 CSV that has no BOM: add --bom if it is for Excel."
        if result["format"] == "text":
            yield "If it names its encoding, as HTML and SQL dumps do, change that name to UTF-8."
    yield from describe_leftovers(result)
