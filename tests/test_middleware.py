import codecs
import gzip
import zlib
from pathlib import Path
from urllib.parse import unquote

import pytest
import scrapy
from scrapy.http.request import NO_CALLBACK

from .crawling import SINCE_2_20, PageSpider, Spider, crawl, page_name
from .samples import FRENCH, GERMAN, JAPANESE, KOREAN, PNG, RUSSIAN, html, labelled
from .server import Reply, Server

UTF8, LATIN1 = labelled("utf-8"), labelled("iso-8859-1")
# name: reply, text, encoding_used, whether the body is rewritten
PAGES = {
    "honest": (Reply(FRENCH.encode(), UTF8), FRENCH, "utf-8", False),
    "legacy": (Reply(RUSSIAN.encode("koi8-r"), labelled("koi8-r")), RUSSIAN, "koi8-r", False),
    "says-latin1": (Reply(FRENCH.encode(), LATIN1), FRENCH, "utf-8 (detected)", False),
    "says-utf8": (
        Reply(html(FRENCH, "latin1").encode("cp1252"), UTF8),
        html(FRENCH, "latin1"),
        "windows-1252 (meta override)",
        False,
    ),
    "undeclared": (Reply(JAPANESE.encode("cp932")), JAPANESE, "shift_jis (detected)", False),
    "vendor-characters": (
        Reply(JAPANESE.encode("euc_jp") + b"\xad\xa2\xa1\xc1", labelled("euc-jp")),
        JAPANESE + "②～",
        "euc-jp",
        False,
    ),
    "two-headers": (Reply(GERMAN.encode(), [UTF8, "text/javascript"]), GERMAN, "utf-8", False),
    "not-a-charset": (
        Reply(GERMAN.encode(), labelled("base64")),
        GERMAN,
        "utf-8 (detected)",
        False,
    ),
    "utf8-bom": (Reply(codecs.BOM_UTF8 + GERMAN.encode(), LATIN1), GERMAN, "utf-8", False),
    "two-boms": (Reply(codecs.BOM_UTF8 * 2 + GERMAN.encode()), GERMAN, "utf-8", True),
    "false-bom": (
        Reply(codecs.BOM_UTF8 + RUSSIAN.encode("cp1251"), labelled("cp1251")),
        RUSSIAN,
        "windows-1251",
        True,
    ),
    "utf16": (Reply(GERMAN.encode("utf-16"), "text/csv"), GERMAN, "utf-16le", True),
    "utf32": (Reply(GERMAN.encode("utf-32"), "text/plain"), GERMAN, "utf-32le", True),
    "iso-2022-kr": (
        Reply(KOREAN.encode("iso2022_kr"), labelled("iso-2022-kr")),
        KOREAN,
        "iso-2022-kr",
        True,
    ),
    "iso-2022-jp": (
        Reply(JAPANESE.encode("iso2022_jp")),
        JAPANESE,
        "iso-2022-jp (detected)",
        False,
    ),
    "mixed": (
        Reply(FRENCH.encode() + b" \xa9 Soci\xe9t\xe9", UTF8),
        FRENCH + " © Société",
        "utf-8 (mixed with windows-1252)",
        True,
    ),
    "cut": (
        Reply(RUSSIAN.encode()[:-2], UTF8),
        RUSSIAN[:-2] + "\ufffd",
        "utf-8 (replacement chars)",
        False,
    ),
    "secret-gzip": (Reply(gzip.compress(FRENCH.encode()), UTF8), FRENCH, "utf-8", True),
}


class Replacing:
    def process_response(self, request, response, spider=None):
        return response.replace(status=response.status)


@pytest.fixture(scope="module", params=["plain", "replaced", "cached"])
def pages(request, tmp_path_factory):
    settings = {
        "plain": {},
        "replaced": {"DOWNLOADER_MIDDLEWARES": {Replacing: 100}},
        "cached": {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path_factory.mktemp("c"))},
    }[request.param]
    with Server() as server:
        urls = server.serve({name: page[0] for name, page in PAGES.items()})
        result = crawl(PageSpider, settings, urls=urls)
        if request.param == "cached":
            result = crawl(PageSpider, settings, urls=urls)
            assert result.stats["httpcache/hit"] == len(PAGES)
    return result.pages


def test_text_label_and_bytes(pages):
    for name, (reply, text, used, rewritten) in PAGES.items():
        page = pages[name]
        assert (page["text"].decode(), page["encoding_used"]) == (text, used), name
        assert page["record"]["encoding_used"] == used
        assert page["original"] == reply.body, name
        assert (page["body"] != reply.body) == rewritten, name
        assert any(flag.startswith("charset-") for flag in page["flags"]) == rewritten, name
        assert page["record"]["content_type"].startswith(reply.content_type[0])
        if "detected" in used or "override" in used:
            assert page["headers"][b"Content-Type"][0].decode().endswith(used.split()[0]) or (
                name == "not-a-charset"
            )
        if rewritten:
            charset = page["headers"][b"Content-Type"][0].decode().partition("charset=")[2]
            assert page["body"].decode(charset) == text
            assert page["headers"][b"Content-Length"] == [b"%d" % len(page["body"])]


class Untouched(PageSpider):
    handle_httpstatus_list = [304]

    def requests(self):
        yield from super().requests()
        yield scrapy.Request(self.head, method="HEAD")

    async def parse(self, response):
        for item in super().parse(response):
            yield item


def test_what_is_not_a_page_passes_untouched(server):
    packed = gzip.compress(b"a,b\n")
    replies = {
        "image": Reply(PNG, "image/png"),
        "data.csv.gz": Reply(packed, "text/csv"),
        "download": Reply(packed, "text/csv", headers={"Content-Disposition": "attachment"}),
        "empty": Reply(),
        "no-content": Reply(status=204),
        "not-modified": Reply(status=304),
    }
    head = server.serve({"head": Reply(b"\xe9", UTF8)})[0]
    pages = crawl(Untouched, urls=server.serve(replies), head=head).pages
    assert pages.pop("head")["body"] == b""
    assert {name: (p["body"], p["encoding_used"]) for name, p in pages.items()} == {
        name: (reply.body, None) for name, reply in replies.items()
    }


def test_attachment_and_binary_keep_their_bytes(server):
    attachment = {"Content-Disposition": "attachment; filename=a.csv"}
    replies = {
        "csv": Reply(GERMAN.encode("utf-16"), "text/csv", headers=attachment),
        "binary": Reply(PNG, "text/html"),
    }
    pages = crawl(PageSpider, urls=server.serve(replies)).pages
    assert [pages[name]["body"] for name in replies] == [r.body for r in replies.values()]
    assert pages["csv"]["text"].decode() == GERMAN
    assert "binary" in pages["binary"]["record"]["problems"]


class Downloading(Spider):
    async def parse(self, response):
        from scrapy.utils.defer import maybe_deferred_to_future

        engine, request = self.crawler.engine, scrapy.Request(self.file, callback=NO_CALLBACK)
        if hasattr(engine, "download_async"):
            file = await engine.download_async(request)
        else:
            file = await maybe_deferred_to_future(engine.download(request))
        yield {"body": file.body, "text": file.text.encode()}


@pytest.mark.parametrize("name", ["mixed", "says-utf8", "utf16"])
def test_inline_downloads_are_read_right_and_keep_their_bytes(server, name):
    reply, text, *_ = PAGES[name]
    (file,) = server.serve({"file": reply})
    (item,) = crawl(Downloading, urls=[server.url], file=file).items
    assert (item["body"], item["text"].decode()) == (reply.body, text)


def test_leftover_content_encoding(server):
    body = html(RUSSIAN).encode("cp1251")
    replies = {
        f"plain{index}": Reply(body, UTF8, headers={"Content-Encoding": value})
        for index, value in enumerate(["identity", "none", "UTF-8", "", "binary"])
    }
    packed = gzip.compress(body)
    replies["unpacked"] = Reply(packed, UTF8, headers={"Content-Encoding": "identity, gzip"})
    pages = crawl(PageSpider, urls=server.serve(replies)).pages
    assert [page["text"].decode() for page in pages.values()] == [html(RUSSIAN)] * len(replies)
    still = {
        "gzip": Reply(packed, UTF8, headers={"Content-Encoding": "gzip"}),
        "deflate": Reply(zlib.compress(body), UTF8, headers={"Content-Encoding": "deflate"}),
    }
    pages = crawl(PageSpider, {"COMPRESSION_ENABLED": False}, urls=server.serve(still)).pages
    assert [(pages[n]["body"], pages[n]["record"]) for n in still] == [
        (reply.body, None) for reply in still.values()
    ]


def test_text_that_scrapy_takes_for_binary(server):
    replies = {
        "escaped": (html(JAPANESE), "iso2022_jp", None),
        "wide": (html(GERMAN), "utf-16", None),
        "wide-without-bom": (html(GERMAN), "utf-16-be", None),
        "linked-data": (f'{{"name": "{GERMAN}"}}', "utf-16", "application/ld+json"),
    }
    urls = server.serve({n: Reply(t.encode(c), kind) for n, (t, c, kind) in replies.items()})
    pages = crawl(PageSpider, urls=urls).pages
    assert {n: p["text"].decode() for n, p in pages.items()} == {
        name: text for name, (text, _, _) in replies.items()
    }


def test_non_text_media_types_keep_their_bytes(server):
    body = f'<?xml version="1.0"?><svg>{FRENCH}</svg>'.encode() + b"<!-- Soci\xe9t\xe9 -->"
    replies = {"ps": Reply(body, "application/postscript"), "svg": Reply(body, "image/svg+xml")}
    assert [p["body"] for p in crawl(PageSpider, urls=server.serve(replies)).items] == [body] * 2


def test_download_cut_off_inside_a_meta_tag(server):
    text = f"<html><head><title>{RUSSIAN}</title><meta"
    replies = {codec: Reply(text.encode(codec)) for codec in ("utf-8", "cp1251")}
    pages = crawl(PageSpider, urls=server.serve(replies)).items
    assert [page["text"].decode() for page in pages] == [text] * 2


class PanicException(BaseException):
    """Named as PyO3 names it."""


def panicking_detector(sample):
    raise PanicException("index out of bounds")


def test_a_panic_costs_no_response(server):
    urls = server.serve({"page": Reply(RUSSIAN.encode("cp1251"), UTF8)})
    result = crawl(PageSpider, {"CHARSET_DETECTOR": panicking_detector}, urls=urls, errors=True)
    assert (len(result.items), result.charset_stats["errors"]) == (1, 1)


def test_redirect_retry_and_compression(server):
    body = html(RUSSIAN).encode("cp1251")
    zipped = Reply(gzip.compress(body), UTF8, headers={"Content-Encoding": "gzip"})
    server.serve({"end": [Reply(FRENCH.encode(), UTF8, 503), zipped]})
    urls = server.serve({"start": Reply(status=302, headers={"Location": "/end"})})
    (page,) = crawl(PageSpider, urls=urls).items
    assert (page["body"], page["encoding_used"]) == (body, "windows-1251 (detected)")
    assert page["text"].decode() == html(RUSSIAN)


@pytest.mark.parametrize(
    ("settings", "meta", "used"),
    [
        ({"CHARSET_OVERRIDES": '{"127.0.0.1": "KOI8-R"}'}, None, "koi8-r (forced)"),
        (
            {"CHARSET_OVERRIDES": {"127.0.0.1": "gbk"}},
            {"charset_encoding": "koi8_r"},
            "koi8-r (forced)",
        ),
        ({}, {"dont_redecode": True, "charset": {"encoding_used": "x"}}, "utf-8 (unchecked)"),
        ({"CHARSET_DETECTOR": "none"}, None, "utf-8 (fallback, replacement chars)"),
        ({"CHARSET_DETECTOR": "charset-normalizer"}, None, "koi8-r (detected)"),
        ({"CHARSET_DETECTOR": f"{__name__}.always_koi8_u"}, None, "koi8-u (detected)"),
    ],
)
def test_ways_to_steer(server, settings, meta, used):
    urls = server.serve({"page": Reply(RUSSIAN.encode("koi8-r"), UTF8)})
    (page,) = crawl(PageSpider, settings, urls=urls, meta=meta).items
    assert page["encoding_used"] == used
    assert (page["text"].decode() == RUSSIAN) == used.startswith("koi8")


def always_koi8_u(sample):
    return "koi8-u"


def broken_detector(sample):
    raise RuntimeError("no idea")


def test_faulty_detector_costs_nothing(server):
    (url,) = server.serve({"page": Reply(RUSSIAN.encode("cp1251"), UTF8)})
    settings = {"CHARSET_DETECTOR": f"{__name__}.broken_detector"}
    result = crawl(PageSpider, settings, urls=[url], errors=True)
    assert result.items[0]["body"] == RUSSIAN.encode("cp1251")
    assert result.charset_stats["errors"] == 1
    assert f"response from {url} unchanged" in result.log
    assert "RuntimeError: no idea" in result.log


def test_unknown_forced_encoding_is_named_and_passed_over(server):
    urls = server.serve({"page": PAGES["says-latin1"][0]})
    result = crawl(PageSpider, urls=urls, meta={"charset_encoding": "klingon"}, errors=True)
    assert result.items[0]["text"].decode() == FRENCH
    assert "'klingon' is not a known encoding" in result.log


def test_spiders_own_charset_meta_is_kept(server):
    urls = server.serve({"page": PAGES["legacy"][0]})
    (page,) = crawl(PageSpider, urls=urls, meta={"charset": "mine"}).items
    assert (page["record"], page["encoding_used"]) == ("mine", "koi8-r")


class Choosing:
    def process_response(self, request, response, spider=None):
        return response.replace(encoding=request.meta["chosen"])


@pytest.mark.parametrize(
    ("text", "content_type", "chosen"),
    [
        ("Označi", LATIN1, "windows-1250"),
        ("Şal", "text/html", "windows-1254"),
        ("Größe wählen: 12 €", "text/html", "iso-8859-15"),
        ("25元", "text/html", "gbk"),
    ],
)
def test_encoding_chosen_by_an_earlier_middleware_is_a_label(server, text, content_type, chosen):
    urls = server.serve({"page": Reply(text.encode(chosen), content_type)})
    settings = {"DOWNLOADER_MIDDLEWARES": {Choosing: 587}}
    (page,) = crawl(PageSpider, settings, urls=urls, meta={"chosen": chosen}).items
    assert page["text"].decode() == text


class Unproxying:
    def process_response(self, request, response, spider=None):
        return response.replace(url=request.meta["real"])


@pytest.mark.parametrize(
    ("text", "codec", "domain"), [("£12.99", "cp1252", "uk"), ("東京", "cp932", "jp")]
)
def test_a_guess_that_replace_fills_in_is_no_label(server, text, codec, domain):
    urls = server.serve({"page": Reply(f"<p>{text}</p>".encode(codec), "text/html")})
    settings, meta = {"DOWNLOADER_MIDDLEWARES": {Unproxying: 600}}, {"real": f"http://a.{domain}/"}
    (page,) = crawl(PageSpider, settings, urls=urls, meta=meta).items
    assert (page["text"].decode(), page["record"]["source"]) == (f"<p>{text}</p>", "detected")


class Peeking:
    """Looks at a page before we do, as a check for bans would."""

    def process_response(self, request, response, spider=None):
        {
            "text": lambda: response.text,
            "css": lambda: response.css("p"),
            "links": lambda: response.urljoin("a"),
        }[request.meta["peek"]]()
        return response


class Linking(Spider):
    def parse(self, response):
        texts = [response.css("p::text").get().encode(), unquote(response.urljoin("a")).encode()]
        yield {"page": page_name(response), "texts": texts}


@pytest.mark.parametrize("peek", ["text", "css", "links"])
def test_nothing_stays_of_an_earlier_middlewares_reading(server, peek):
    body = html(f'{RUSSIAN}<base href="/чай/">').encode("cp1251")
    urls = server.serve({"page": Reply(body, UTF8)})
    settings = {"DOWNLOADER_MIDDLEWARES": {Peeking: 587}}
    (page,) = crawl(Linking, settings, urls=urls, meta={"peek": peek}).items
    assert [text.decode() for text in page["texts"]] == [RUSSIAN, f"{server.url}/чай/a"]


class Navigating:
    def process_response(self, request, response, spider=None):
        response.base_url, response.meta_refresh = response.url + "/chosen/", None
        return response


@SINCE_2_20
def test_a_base_url_or_refresh_that_somebody_set_is_kept(server):
    page = html(FRENCH + '<meta http-equiv="refresh" content="0; url=/away">').encode()
    replies = {
        "honest": Reply(page, UTF8),
        "relabelled": Reply(page, LATIN1),
        "rewritten": Reply(page + FRENCH.encode("cp1252"), UTF8),
    }
    settings = {"DOWNLOADER_MIDDLEWARES": {Navigating: 587}}
    pages = crawl(Linking, settings, urls=server.serve(replies)).pages
    assert {name: page["texts"] for name, page in pages.items()} == {
        name: [FRENCH.encode(), f"{server.url}/{name}/chosen/a".encode()] for name in replies
    }


class Saving(Spider):
    def parse(self, response):
        body = Path(response.body_file).read_bytes()
        yield from ({"body": body} for _ in range(1100))


class Copying:
    def process_item(self, item, spider=None):
        return dict(item)


@SINCE_2_20
def test_a_body_that_went_to_a_file_is_left_alone(server):
    reply = PAGES["says-utf8"][0]
    settings = {"ITEM_PIPELINES": {Copying: 1, "scrapy_charset.CharsetPipeline": 2}}
    result = crawl(Saving, settings, urls=server.serve({"page": reply}), meta={"body_file": "page"})
    assert result.items == [{"body": reply.body, "encoding_used": None}] * 1100


def test_dropped_connection_is_flagged(server):
    urls = server.serve({"page": Reply(b"<p>half", UTF8, headers={"Content-Length": 99})})
    result = crawl(PageSpider, {"DOWNLOAD_FAIL_ON_DATALOSS": False}, urls=urls)
    assert result.items[0]["record"]["problems"] == ["truncated"]


class Chain(Spider):
    """Copies its meta from page to page, as many spiders do, and can pause after the first."""

    pause = False

    def requests(self):
        yield from (scrapy.Request(url) for url in self.urls)

    def parse(self, response):
        yield {"page": page_name(response), "text": response.css("p::text").get()}
        for link in response.css("a"):
            if self.pause:
                self.crawler.engine.pause()
            yield response.follow(link, meta={"charset": response.meta["charset"]})
            if self.pause:
                raise scrapy.exceptions.CloseSpider("shutdown")


def test_pause_and_resume(server, tmp_path):
    first = "<a href='/second?q=茶'></a>" + html(JAPANESE)
    urls = server.serve({"first": Reply(first.encode("euc_jp") + b"\xad\xa2", UTF8)})
    server.serve({"second": Reply(html(RUSSIAN).encode("cp1251"), LATIN1)})
    report = tmp_path / "report.jsonl"
    settings = {"JOBDIR": str(tmp_path / "job"), "CHARSET_REPORT_FILE": str(report)}
    paused = crawl(Chain, settings, urls=urls, pause=True)
    assert paused.stats["scheduler/enqueued/disk"] == 2
    assert server.paths == ["/first"]
    (item,) = crawl(Chain, settings, urls=urls).items
    assert (item["text"], item["encoding_used"]) == (RUSSIAN, "windows-1251 (detected)")
    assert server.paths == ["/first", "/second?q=%C3%E3"]
    assert len(report.read_text().splitlines()) == 2
