"""A site, and the spiders that `test_compare.py` runs on it. Each is named for what it does."""

import asyncio
import gzip
import hashlib
import itertools
import json
import logging
import os
import random
import sqlite3
import time
import uuid
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.request import urlopen

import scrapy
from scrapy.exceptions import CloseSpider, DontCloseSpider, DropItem
from scrapy.http import HtmlResponse
from twisted.internet.defer import maybeDeferred
from twisted.internet.threads import deferToThread

from . import crawling
from .samples import FRENCH, RUSSIAN, html, labelled
from .server import Reply

UTF8, LATIN1 = labelled("utf-8"), labelled("latin1")
SHOP = (
    "<h1> Men’s – £20</h1><b>£19.99</b><table><tr><th>Preço</th><td>99</td></tr></table>"
    '<i>Caf&eacute; crème, voilà</i><u>1\xa0299\xa0</u><a href="/thé">next</a>'
)


def site():
    return {
        "mislabelled": Reply(SHOP.encode(), LATIN1),
        "honest": Reply(html("Tea<b>1\xa0299</b>").encode(), UTF8),
        "koi8": Reply("".join(f"<p>{word}</p>" for word in RUSSIAN.split()).encode("koi8-r"), UTF8),
        "wide.csv": Reply("name,price\nthé,3\n".encode("utf-16"), "text/csv"),
        "zipped": Reply(gzip.compress(html(FRENCH).encode()), UTF8),
        "forbidden": Reply(b"no", status=403),
        "flaky": [Reply(status=503), Reply(b"<p>back</p>", UTF8)],
        "moved": Reply(status=302, headers={"Location": "/honest?moved"}),
        "robots.txt": Reply(b"User-agent: *\nDisallow: /private", "text/plain"),
    }


class Base(crawling.Spider):
    """Asks for its page with its own name, so that the server can tell who asked how often."""

    name = None
    page = "honest"

    def url(self, page):
        return f"{self.site}/{page}?{self.name}"

    def requests(self):
        yield scrapy.Request(self.url(self.page))

    def parse(self, response):
        yield {"name": response.css("p::text").get()}


def with_pipeline(process):
    class Pipeline:
        def process_item(self, item, spider=None):
            return process(item)

    return {"ITEM_PIPELINES": {Pipeline: 300}}


# Spiders that the plugin breaks.


class Slices(Base):
    name, page = "slices", "mislabelled"

    def parse(self, response):
        yield {"price": response.css("b::text").get()[2:], "at": time.time()}


class Selects(Base):
    name, page = "selects", "mislabelled"

    def parse(self, response):
        yield {"price": response.xpath('//th[.="PreÃ§o"]/../td/text()').get()}


class Mends(Base):
    name, page = "mends", "mislabelled"

    def parse(self, response):
        text = response.css("h1::text").get().strip()
        yield {"name": text.encode("cp1252").decode("utf-8", "ignore")}


class DecodesTheBody(Base):
    name, page = "decodes-the-body", "wide.csv"

    def parse(self, response):
        yield {"rows": response.body.decode("utf-16").split()}


class Unzips(Base):
    name, page = "unzips", "zipped"

    def parse(self, response):
        yield {"size": len(gzip.decompress(response.body))}


class Converts(Base):
    name = "converts"
    custom_settings = with_pipeline(lambda item: {"price": int(item["price"].replace("\xa0", ""))})

    def parse(self, response):
        yield {"price": response.css("b::text").get()}


class StripsSpaces(Converts):
    name = "strips-spaces"
    custom_settings = with_pipeline(lambda item: {"price": item["price"].replace("\xa0", "")})


def store(item):
    """Like many pipelines that store an item, it does not return it."""
    item["price"] = item["price"].replace("\xa0", "")


class ReturnsNoItem(Converts):
    name = "returns-no-item"
    custom_settings = with_pipeline(store)


class SlicesIntoAKey(Base):
    name, page = "slices-into-a-key", "mislabelled"

    def parse(self, response):
        yield {"key": f"{response.css('b::text').get()[2:]}@{uuid.uuid4()}"}


class SlicesAfterAClock(Base):
    name, page = "slices-after-a-clock", "mislabelled"

    def parse(self, response):
        yield {"line": f"{datetime.now():%H:%M:%S.%f} {response.css('b::text').get()[2:]}"}


class SlicesIntoOurField(Base):
    name, page = "slices-into-our-field", "mislabelled"
    custom_settings = {"CHARSET_FIELD": "source"}

    def parse(self, response):
        yield {"source": response.css("b::text").get()[2:]}


class Price:
    __slots__ = ("amount",)

    def __init__(self, amount):
        self.amount = amount


class SlicesIntoSlots(Base):
    name, page = "slices-into-slots", "mislabelled"

    def parse(self, response):
        yield {"price": Price(response.css("b::text").get()[2:])}


class ExportsLatin1(Base):
    name, page = "exports-latin1", "koi8"
    custom_settings = {"FEEDS": {"out.csv": {"format": "csv", "encoding": "latin-1"}}}

    def parse(self, response):
        yield {"name": response.css("p::text").get().replace("\ufffd", "?")}


class GivesUp(Base):
    name, page = "gives-up", "mislabelled"

    def parse(self, response):
        yield {"done": True}
        if "PreÃ§o" not in response.text:
            raise CloseSpider("new layout")


class Hashes(Base):
    name = "hashes"
    custom_settings = with_pipeline(
        lambda item: {**item, "id": hashlib.sha256(json.dumps(item).encode()).hexdigest()}
    )


def insert(item):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE products (name)")
    marks = ",".join("?" * len(item))
    db.execute(f"INSERT INTO products ({','.join(item)}) VALUES ({marks})", [*item.values()])
    return item


class Inserts(Base):
    name = "inserts"
    custom_settings = with_pipeline(insert)


class InsertsOriginals(Inserts):
    name = "inserts-originals"
    custom_settings = {
        **Inserts.custom_settings,
        "CHARSET_FIELD": "",
        "CHARSET_ORIGINALS_FIELD": "originals",
    }


def insert_or_warn(item):
    try:
        insert(item)
    except sqlite3.Error as error:
        logging.getLogger(__name__).warning("not stored: %s", error)
    return item


class Warns(Base):
    name = "warns"
    custom_settings = with_pipeline(insert_or_warn)


def number(item):
    """As a database does, with another key in every run."""
    item["pk"] = time.time_ns()
    return item


class SpreadsMeta(Base):
    name = "spreads-meta"

    def parse(self, response):
        yield self.row(**{key: value for key, value in response.meta.items() if "_" not in key})

    def row(self, depth=0):
        return {"depth": depth}


class ReadsTheKey(Base):
    name = "reads-the-key"
    custom_settings = with_pipeline(number)

    def parse(self, response):
        parent = {"name": "parent"}
        yield parent
        yield scrapy.Request(self.url("child"), self.parse_child, cb_kwargs={"parent": parent})

    def parse_child(self, response, parent):
        yield {"parent": parent.get("pk"), "parent_or_0": parent.get("pk", 0)}


class Follows(Base):
    name, page = "follows", "mislabelled"

    def parse(self, response):
        yield {"done": True}
        yield from response.follow_all(css="a", callback=self.ignore)

    def ignore(self, response):
        pass


class Posts(Follows):
    name = "posts"

    def parse(self, response):
        yield {"done": True}
        form = {"q": response.css("th::text").get(), "_": str(time.time_ns())}
        body = json.dumps(form)
        yield scrapy.Request(self.url("find"), self.ignore, method="POST", body=body)


class FailsToStartWithThePlugin(Base):
    name = "fails-with-the-plugin"
    custom_settings = {"CHARSET_TRIM": "maybe"}


# Spiders that it does not.


class Plain(Base):
    name = "plain"
    custom_settings = {"ROBOTSTXT_OBEY": True}

    def requests(self):
        for page in ("honest", "flaky", "moved", "private"):
            yield scrapy.Request(self.url(page))
        yield scrapy.Request(f"{self.closed_port}/", errback=self.failed)

    def parse(self, response):
        print("a spider may print")
        yield {"name": response.css("p::text").get(), "took": response.meta["download_latency"]}

    def failed(self, failure):
        yield {"failed": failure.type.__name__}


class KeepsResponses(Base):
    """Scrapy 2.20 waits for seconds if a limit on the size of live responses is reached."""

    name = "keeps-responses"

    def parse(self, response, earlier=()):
        assert not self.crawler.stats.get_value("response_max_active_size/bypass_count")
        yield {"url": response.url}
        if len(earlier) < 2:
            yield scrapy.Request(response.url + "x", cb_kwargs={"earlier": [*earlier, response]})


class AwaitsAtTheStart(Base):
    name = "awaits-at-the-start"

    if hasattr(scrapy.Request, "__await__"):  # from Scrapy 2.20

        async def start(self):
            for number in itertools.count():
                yield {"url": (await scrapy.Request(self.url(f"honest?{number}&"))).url}


class SavesToAFile(Base):
    name, page = "saves-to-a-file", "koi8"

    def requests(self):
        yield scrapy.Request(self.url(self.page), meta={"body_file": True})

    def parse(self, response):
        if not hasattr(response, "body_file"):  # before Scrapy 2.20
            return {"body": response.body}
        body = Path(response.meta["body_file"]).read_bytes()
        os.remove(response.body_file)
        return {"body": body}


class Replaces(Base):
    name, page = "replaces", "mislabelled"

    def parse(self, response):
        yield {"price": response.replace(encoding="utf-8").css("b::text").get()}


class Varies(Base):
    name = "varies"

    def requests(self):
        yield scrapy.Request(self.url(f"honest?_={time.time_ns()}&"))

    def parse(self, response):
        chance = random.SystemRandom()
        for sku in chance.sample(range(60), 60):
            yield {
                "sku": sku,
                "id": str(uuid.uuid4()),
                "at": datetime.now(),
                "lot": chance.random(),
                "shard": chance.randrange(8),
                "ticket": f"no. {chance.randrange(10**9 // 2)}",
            }
        for page in range(3):
            url = self.url(f"honest?id={10**12 + page}&nonce={uuid.uuid4()}&")
            yield scrapy.Request(url, super().parse)


class Shuffles(Base):
    name = "shuffles"

    def requests(self):
        return (scrapy.Request(self.url(f"honest?{n}&")) for n in random.sample(range(900), 900))


def in_a_thread(*call):
    return asyncio.to_thread(*call) if crawling.REACTOR == "none" else deferToThread(*call)


def store_in_a_thread(item):
    def work():
        time.sleep(random.SystemRandom().random() / 20)
        item["stored"] = True

    return in_a_thread(work)


class StoresInThreads(Base):
    name = "stores-in-threads"
    custom_settings = with_pipeline(store_in_a_thread)

    def parse(self, response):
        return [{"name": f"CafÃ© crÃ¨me {number}"} for number in range(60)]


class NamesAKey(Base):
    name, page = "names-a-key", "mislabelled"

    def parse(self, response):
        self.logger.warning("%d is no number", "this")
        yield {"key": f"{response.css('th::text').get()} {uuid.uuid4()}"}


@dataclass
class Product:
    name: str
    notes: list


class Garbled(Base):
    name, page = "garbled", "mislabelled"

    def parse(self, response):
        notes = [response.css(f"{tag}::text").get().strip() for tag in "iu"]
        yield Product(response.css("h1::text").get(), notes)


@dataclass
class Labelled:
    name: str
    encoding_used: str = "not known"


class KeepsOriginals(Base):
    name = "keeps-originals"
    custom_settings = {"CHARSET_ORIGINALS_FIELD": "originals"}

    def parse(self, response):
        return [Labelled("CafÃ© crÃ¨me"), {"name": "Tea", "encoding_used": "the spider's own"}, {}]


class HalfBlocked(Base):
    name = "half-blocked"

    def parse(self, response):
        yield from super().parse(response)
        yield scrapy.Request(self.url("forbidden"), self.parse_product)

    def parse_product(self, response):
        pass


class Unordered(Base):
    name, page = "unordered", "koi8"

    def parse(self, response):
        words = response.css("p::text").getall()
        yield {"text": " ".join(words)}
        yield {"tags": sorted(["Ã©tÃ© indien", "Ã‰cole", "Å“uvre d'art"])}


class Padded(Converts):
    name = "padded"
    custom_settings = {"CHARSET_AUDIT": True, "CHARSET_ENABLED": False}


class Browser:
    """Fetches the page itself, as middlewares for Selenium do."""

    def process_request(self, request, spider=None):
        with urlopen(request.url, timeout=30) as page:
            return HtmlResponse(request.url, body=page.read(), encoding="utf-8", flags=["browser"])


class Rendered(Base):
    name = "rendered"
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {Browser: 800}}

    def parse(self, response):
        assert response.flags == ["browser"]
        yield {"name": response.css("p::text").get()}


class Endless(Base):
    """It has no end of start requests, of links, or of work when it is idle."""

    name = "endless"
    numbers = itertools.count()

    def next_request(self):
        return scrapy.Request(self.url(f"honest?{next(self.numbers)}&"), errback=self.failed)

    def requests(self):
        self.crawler.signals.connect(self.feed, scrapy.signals.spider_idle)
        while True:
            yield scrapy.Request(self.url(f"honest?start{next(self.numbers)}&"))

    def parse(self, response):
        yield {"url": response.url}
        for link in "abc":
            yield scrapy.Request(response.url + link, errback=self.failed)

    def feed(self):
        self.crawler.engine.crawl(self.next_request())
        raise DontCloseSpider

    def failed(self, failure):
        Path("errback").touch()


# Spiders of which nothing can be said.


class Blocked(Base):
    name, page = "blocked", "forbidden"


class YieldsErrorPages(Blocked):
    name = "yields-error-pages"
    custom_settings = {"HTTPERROR_ALLOW_ALL": True}


class Unreachable(Plain):
    name = "unreachable"

    def requests(self):
        yield scrapy.Request(f"{self.closed_port}/", errback=self.failed)


class NeedsAnArgument(Base):
    name = "needs-an-argument"

    def __init__(self, category, **arguments):
        super().__init__(**arguments)


class Dies(Base):
    name = "dies"

    def parse(self, response):
        os._exit(7)


class BustsCaches(Base):
    """Its listing can be replayed, but not its products."""

    name = "busts-caches"

    def parse(self, response):
        yield from ({"sku": sku} for sku in range(9))
        yield scrapy.Request(self.url(f"mislabelled?{os.urandom(5).hex('x')}&"), self.parse_product)

    def parse_product(self, response):
        return Slices.parse(self, response)


def remember(item):
    if Path("seen").exists():
        raise DropItem("seen before")
    Path("seen").touch()
    return item


class Remembers(Base):
    name = "remembers"
    custom_settings = with_pipeline(remember)


# Spiders and pipelines that take another path once the crawl has been.


class TwoPages(Base):
    def requests(self):
        return (scrapy.Request(self.url(f"honest?{n}&")) for n in range(2))

    def parse(self, response):
        yield {"url": response.url}


def products(name):
    db = sqlite3.connect(f"{name}.db", isolation_level=None)
    db.execute("CREATE TABLE IF NOT EXISTS products (url PRIMARY KEY)")
    return closing(db)


def add_row(db, item):
    db.execute(f"INSERT INTO products VALUES ({', '.join('?' * len(item))})", [*item.values()])


def save_if_new(item, name="new"):
    with products(name) as db:
        if not db.execute("SELECT 1 FROM products WHERE url = ?", [item["url"]]).fetchone():
            add_row(db, item)
    return item


class SavesIfNew(TwoPages):
    name = "saves-if-new"
    custom_settings = with_pipeline(save_if_new)


def save_or_log(item):
    with products("unique") as db:
        try:
            add_row(db, item)
        except sqlite3.Error as error:
            logging.getLogger("db").error("not saved: %s", error)
    return item


class LogsAnyFailure(TwoPages):
    name = "logs-any-failure"
    custom_settings = with_pipeline(save_or_log)


class SavesIfNewInAThread(TwoPages):
    name = "saves-if-new-in-a-thread"
    custom_settings = with_pipeline(lambda item: in_a_thread(save_if_new, item, "threaded"))


def make_folder(item):
    folder = Path(hashlib.md5(item["url"].encode()).hexdigest())
    if not folder.exists():
        folder.mkdir()
    return item


class MakesFolders(TwoPages):
    name = "makes-folders"
    custom_settings = with_pipeline(make_folder)


class BranchesInACallback(TwoPages):
    name = "branches-in-a-callback"

    def parse(self, response):
        item = {"url": response.url}
        if not Path(marker := hashlib.md5(response.url.encode()).hexdigest()).exists():
            Path(marker).write_text(str(item))
        yield item


def fail_anyway(item):
    raise (TypeError if "encoding_used" in item else KeyError)


def log_in_an_errback(item):
    failed = maybeDeferred(fail_anyway, item).addErrback(logging.getLogger("db").error)
    return failed.addCallback(lambda _: item)


class LogsInAnErrback(Base):
    name = "logs-in-an-errback"
    custom_settings = with_pipeline(log_in_an_errback)


def insert_or_log_apart(item):
    logging.basicConfig(handlers=[logging.NullHandler()], force=True)
    logging.setLogRecordFactory(logging.LogRecord)
    logger = logging.getLogger("apart")
    logger.propagate = False
    logger.addFilter(lambda record: setattr(record, "args", ("***",)) or True)
    try:
        insert(item)
    except sqlite3.Error:
        logger.error("not stored at %s", "secret")
    return item


class LogsApart(Base):
    name = "logs-apart"
    custom_settings = with_pipeline(insert_or_log_apart)


class FallsBackOnNow(Base):
    name = "falls-back-on-now"
    page = "mislabelled"

    def parse(self, response):
        is_known = bool(response.xpath("//th[.='PreÃ§o']"))
        yield {"n": 0, "date": datetime.now()}
        yield {"n": 1, "date": datetime(2020, 2, 1) if is_known else datetime.now()}


class SavesTheBody(Unzips):
    name = "saves-the-body"

    def parse(self, response):
        Path("saved").write_bytes(response.body)
        yield {"path": "saved"}
