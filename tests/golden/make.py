"""`python -m tests.golden.make FOLDER` stores what the installed release gives."""

import json
import pickle
import sys
from importlib import import_module
from pathlib import Path

from ..crawling import Spider, crawl
from ..samples import FRENCH, JAPANESE, RUSSIAN, html, labelled
from ..server import Reply, Server
from .items import TYPES

REPLIES = {
    "override": Reply(html(RUSSIAN, "koi8-r").encode("koi8-r"), labelled("utf-8")),
    "wide": Reply(html(FRENCH).encode("utf-16")),
    "vendor": Reply(html(JAPANESE).encode("euc_jp") + b"\xad\xa2", labelled("euc-jp")),
}


class Storing(Spider):
    def parse(self, response):
        folder, name = Path(self.folder), response.url.rpartition("/")[2]
        request = response.follow("/next?q=1", self.parse, meta={**response.meta})
        stored = pickle.dumps(request.to_dict(spider=self), 4)
        (folder / f"request-{name}.pickle").write_bytes(stored)
        if name == "wide":
            (folder / "flags.pickle").write_bytes(pickle.dumps(response.flags, 4))
        if name == "override":
            (folder / "meta.json").write_text(json.dumps(response.meta["charset"]) + "\n")
            yield from (cls(name="Café") for cls in TYPES)


def main(folder):
    settings = {"CHARSET_REPORT_FILE": str(folder / "report.jsonl")}
    with Server() as server:
        result = crawl(Storing, settings, urls=server.serve(REPLIES), folder=str(folder))
    for item in result.items:
        (folder / f"item-{type(item).__name__}.pickle").write_bytes(pickle.dumps(item, 4))


if __name__ == "__main__":
    # Under its own name, so that the crawl's process can import the spider.
    import_module("tests.golden.make").main(Path(sys.argv[1]).resolve())
