"""What a run's process is told, and what it tells when it ends."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .remedies import Remedy


@dataclass(frozen=True)
class Job:
    """One spider, and what the command line asks for."""

    spider: str
    arguments: dict[str, str]
    settings: dict[str, Any]
    pages: int
    pipelines: bool
    cached: bool
    timeout: int


@dataclass(frozen=True)
class Trial:
    """One run of a job."""

    job: Job
    mode: Literal["record", "off", "on"]
    tape: Path  # which all runs of the job share
    folder: Path
    remedies: tuple[Remedy, ...] = ()
    is_traced: bool = False


class Misreading(NamedTuple):
    """How some pages are read without the plugin, and with it."""

    stock: str
    encodings: tuple[str, ...]  # two for a mixed page
    encoding_used: str


class SourceLine(NamedTuple):
    file: str
    start: int  # of its function
    number: int

    @property
    def function(self) -> tuple[str, int]:
        return self.file, self.start


@dataclass
class Trace:
    """The project's lines that ran."""

    counts: Counter[SourceLine] = field(default_factory=Counter)
    with_item: set[SourceLine] = field(default_factory=set)  # that name one, outside callbacks
    given_up: set[tuple[str, int]] = field(default_factory=set)  # functions not counted to the end


@dataclass
class Outcome:
    failure: str | None = None  # why the crawl did not run to its end
    frames: str = ""  # of that failure's traceback
    finish_reason: str = ""
    pages: int = 0
    items: int = 0
    statuses: Counter[int] = field(default_factory=Counter)
    callbacks: Counter[str] = field(default_factory=Counter)  # each one's pages, which may be 0
    failed_downloads: int = 0
    first_error: str | None = None
    reached_limit: bool = False
    not_cached: int = 0
    skipped_pipelines: bool = False
    skipped_extensions: list[str] = field(default_factory=list)  # other than Scrapy's own
    trace: Trace = field(default_factory=Trace)
    opts_out: bool = False  # the spider itself sets CHARSET_ENABLED = False
    added_field: str = ""
    kinds: set[str] = field(default_factory=set)  # of the changes that the plugin made
    misreadings: set[Misreading] = field(default_factory=set)
