"""What a file's suffix says that it holds."""

from __future__ import annotations

from collections.abc import Collection

from .compression import format_suffix
from .errors import StoreError

# The formats that are read.
FORMATS = {
    **dict.fromkeys(("jsonl", "jl", "jsonlines", "ndjson"), "jsonl"),
    **dict.fromkeys(("tsv", "tab"), "tsv"),
    **dict.fromkeys(("parquet", "parq", "pq"), "parquet"),
    **{suffix: suffix for suffix in ("json", "csv", "xml", "xlsx", "xlsm", "xltx", "xltm")},
    "txt": "text",
}
PYTHON_FEEDS = {"marshal": "marshal", "pickle": "pickle", "pkl": "pickle"}
SOURCE_CODE = ("htm", "html", "md", "sql", "srt", "toml", "vtt", "yaml", "yml")
NOT_UNPACKED = ("7z", "br", "lz4", "rar", "snappy", "tar", "tgz", "zip", "zst", "zstd")
_OTHERS = {
    *NOT_UNPACKED,
    *("arrow", "avro", "db", "duckdb", "feather", "h5", "orc", "sqlite", "sqlite3"),
    *("doc", "docx", "numbers", "ods", "pdf", "xls", "xlsb"),
    *SOURCE_CODE,
    *PYTHON_FEEDS,
}


def python_feed(name: str) -> StoreError:
    return StoreError(f"this is a {name} feed, which is not read. Export it as JSON Lines first")


def check_output_name(output: str, source: str, formats: Collection[str]) -> None:
    """Nothing is converted, so a suffix must name one of *formats*, or none at all."""
    suffix, own = format_suffix(output), format_suffix(source)
    if "xlsx" in formats and own in (
        "xlsm",
        "xltx",
        "xltm",
    ):  # Excel holds each kind to its own suffix
        formats = [own]
    named = FORMATS.get(suffix, suffix if suffix in _OTHERS else None)
    is_text = named == "text" and not {"parquet", "xlsx", "xlsm"}.intersection(formats)
    if named and named not in formats and suffix != own and not is_text:
        raise StoreError(
            f"the output would be {next(iter(formats))} like the input, but .{suffix} names "
            "another format. Nothing is converted: choose another name"
        )
