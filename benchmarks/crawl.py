"""The CPU cost of the plugin in a whole loopback crawl of honest pages."""

from __future__ import annotations

import os
import statistics
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from typing import Any

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response

PAGES = 1500
PAIRS = 7


def run() -> None:
    from . import corpus
    from .measuring import run_python

    large = [page for page in corpus.pages() if page.phrases == max(corpus.PHRASES_PER_PAGE)]
    cases = [case for page in large for case in corpus.cases(page) if "honest" in case.scenario]

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True  # or each page waits 40 ms for an acknowledgement

        def do_GET(self) -> None:
            case = cases[int(self.path[1:]) % len(cases)]
            self.send_response(200)
            self.send_header("Content-Type", case.content_type)
            self.send_header("Content-Length", str(len(case.body)))
            self.end_headers()
            self.wfile.write(case.body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def cpu(mode: str) -> float:
            return float(run_python("-m", __name__, server.server_port, mode).output)

        for mode in ("plugin", "audit", "stock"):  # the last shows the method's own error
            with ThreadPoolExecutor(2) as pool:
                pairs = [list(pool.map(cpu, (mode, "stock"))) for _ in range(PAIRS)]
            ratios = sorted(ours / stock for ours, stock in pairs)
            print(
                f"{PAGES} pages, {mode} over stock: median {statistics.median(ratios):.3f}x "
                f"of {PAIRS} pairs, from {ratios[0]:.3f}x to {ratios[-1]:.3f}x"
            )
        server.shutdown()


class Shop(scrapy.Spider):
    name = "shop"

    def parse(self, response: Response, **kwargs: Any) -> Iterator[dict[str, Any]]:
        yield {
            "url": response.url,
            "name": response.css("h2::text").get(),
            "price": response.css(".card__price::text").get(),
            "related": response.css("h2::text")[1:9].getall(),
        }


def _crawl(port: str, mode: str) -> None:
    # The two of a pair take turns on one core. On two, they differ by up to a tenth by chance.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    # `scrapy crawl` always loads it, and with it pydantic, whose objects slow every collection.
    import_module("itemadapter")
    process = CrawlerProcess(
        {
            "ADDONS": {"scrapy_charset.Addon": 100} if mode != "stock" else {},
            "CHARSET_AUDIT": mode == "audit",
            "COOKIES_ENABLED": False,
            "LOG_LEVEL": "ERROR",
            "REMOTE_CONTROL_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    start = time.process_time()
    crawler = process.create_crawler(Shop)
    process.crawl(crawler, start_urls=[f"http://127.0.0.1:{port}/{n}" for n in range(PAGES)])
    process.start()
    assert crawler.stats
    assert crawler.stats.get_value("item_scraped_count") == PAGES
    print(time.process_time() - start)


if __name__ == "__main__":
    _crawl(*sys.argv[1:])
