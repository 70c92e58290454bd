"""Real crawls, each in a process of its own because a reactor cannot be restarted."""

import gc
import logging
import multiprocessing
import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

import pytest
import scrapy
import scrapy.cmdline
import scrapy.crawler

from scrapy_charset.compat import running_engine

ROOT = Path(__file__).parent.parent
HAS_START = scrapy.version_info >= (2, 13)
BEFORE_2_20 = scrapy.version_info < (2, 20)
SINCE_2_20 = pytest.mark.skipif(BEFORE_2_20, reason="new in Scrapy 2.20")
ASYNCIO = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
REACTOR = os.environ.get("TEST_REACTOR", "asyncio")
BASE_SETTINGS = {
    "ADDONS": {"scrapy_charset.Addon": 100},
    "COOKIES_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    **{
        "asyncio": {"TWISTED_REACTOR": ASYNCIO},
        "twisted": {"TWISTED_REACTOR": None},
        "none": {"TWISTED_REACTOR_ENABLED": False},
    }[REACTOR],
    **({} if HAS_START else {"REQUEST_FINGERPRINTER_IMPLEMENTATION": "2.7"}),
}
PROCESSES = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
PROCESSES.set_forkserver_preload(["tests.preload"])


class Spider(scrapy.Spider):
    """Starts with `requests()`, on any Scrapy."""

    name = "test"
    urls = ()
    meta = None

    def requests(self):
        for url in self.urls:
            yield scrapy.Request(url, meta=self.meta, dont_filter=True)

    if HAS_START:

        async def start(self):
            for request in self.requests():
                yield request
    else:

        def start_requests(self):
            return self.requests()


class PageSpider(Spider):
    """Yields what it sees of each response. Bytes pass the pipeline as they are."""

    def parse(self, response):
        from scrapy_charset import original_body

        text = getattr(response, "text", None) if hasattr(response, "encoding") else None
        yield {
            "page": page_name(response),
            "text": None if text is None else text.encode(),
            "body": response.body,
            "original": original_body(response),
            "flags": [str(flag) for flag in response.flags],
            "headers": dict(response.headers),
            "record": response.meta.get("charset"),
        }


def page_name(response):
    return response.url.rpartition("/")[2]


@dataclass
class Result:
    items: list
    stats: dict
    log: str
    warnings: list

    @property
    def pages(self):
        return {item["page"]: item for item in self.items}

    @property
    def charset_stats(self):
        prefix = "charset/"
        counted = ((key, value) for key, value in self.stats.items() if value)
        return {key.removeprefix(prefix): value for key, value in counted if key.startswith(prefix)}


def environment():
    paths = [str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(paths), "PYTHONIOENCODING": "utf-8"}


def crawl(spider, settings=None, *, errors=False, **arguments):
    """Run a spider. Unless *errors*, the crawl must log none, and no warning may be ours."""
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder, "job")
        job.write_bytes(pickle.dumps((spider, {**BASE_SETTINGS, **(settings or {})}, arguments)))
        process = PROCESSES.Process(target=main, args=(job, dict(os.environ)))
        process.start()
        process.join(120)
        process.kill()
        log = Path(folder, "log").read_text(encoding="utf-8", errors="replace")
        assert process.exitcode == 0, log
        items, stats, caught = pickle.loads(job.read_bytes())
    if not errors:
        assert "] ERROR" not in log, log
        assert stats.get("finish_reason"), log
    assert not [text for text in caught if "scrapy_charset" in text or "Charset" in text]
    return Result(items, stats, log, caught)


def scrapy_command(*arguments, cwd, stdin=b"", timeout=120):
    """Run `scrapy` with its standard streams redirected, as a shell would."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        streams[0].write_bytes(stdin)
        argv = ["scrapy", *map(str, arguments)]
        process = PROCESSES.Process(target=execute, args=(argv, cwd, streams))
        process.start()
        process.join(timeout)
        process.kill()
        return subprocess.CompletedProcess(
            argv, process.exitcode, *map(Path.read_bytes, streams[1:])
        )


def execute(argv, cwd, streams):
    os.chdir(cwd)
    for number, (path, name) in enumerate(zip(streams, ("stdin", "stdout", "stderr"), strict=True)):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
        mode = "w" if number else "r"
        setattr(sys, name, open(number, mode, encoding="utf-8", newline="\n", closefd=False))  # noqa: SIM115
    try:
        scrapy.cmdline.execute(argv)
    except SystemExit as stop:
        status = stop.code
    gc.collect()  # Scrapy 2.11 logs a failed start only when its Deferred is collected
    sys.exit(status)


def main(job, variables):
    os.environ.update(variables)
    os.chdir(job.parent)
    sys.stderr = open("log", "w", encoding="utf-8", buffering=1)  # noqa: SIM115
    spider, settings, arguments = pickle.loads(job.read_bytes())
    items, stats = [], {}

    def keep(item):
        items.append(item)

    reactorless = settings.get("TWISTED_REACTOR_ENABLED") is False
    runner = getattr(scrapy.crawler, "AsyncCrawlerProcess" if reactorless else "CrawlerProcess")
    with warnings.catch_warnings(record=True) as caught:
        process = runner(settings)
        logging.captureWarnings(False)
        warnings.simplefilter("always")
        crawler = process.create_crawler(spider)
        crawler.signals.connect(keep, scrapy.signals.item_scraped)
        process.crawl(crawler, **arguments)
        process.start()
    if items or running_engine(crawler):
        stats = dict(crawler.stats.get_stats())
    sys.setrecursionlimit(50_000)
    job.write_bytes(pickle.dumps((items, stats, [f"{w.filename}: {w.message}" for w in caught])))
