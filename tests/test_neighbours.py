"""The real response classes of scrapy-zyte-api and scrapy-splash, in a real crawl."""

import base64
import json

import scrapy.http
import scrapy.utils.url
import w3lib.url
from scrapy_zyte_api.responses import ZyteAPITextResponse

from .crawling import Spider, crawl, page_name
from .samples import FRENCH, RUSSIAN, html, labelled, misread

# scrapy-splash 0.11 imports this name from a place where the newest Scrapy no longer has it.
vars(scrapy.utils.url).setdefault("canonicalize_url", w3lib.url.canonicalize_url)
from scrapy_splash.response import SplashJsonResponse, SplashTextResponse  # noqa: E402

STALE = html(RUSSIAN, "windows-1251")
BAKED = html(misread(FRENCH), "iso-8859-1")


def zyte(request, **fields):
    headers = [{"name": "Content-Type", "value": fields.pop("content_type")}]
    answer = {"url": request.url, "httpResponseHeaders": headers, "echoData": "kept", **fields}
    return ZyteAPITextResponse.from_api_response(answer, request=request)


def zyte_raw(request, body):
    return zyte(request, content_type=labelled("utf-8"), httpResponseBody=base64.b64encode(body))


def splash(cls, request, body, content_type):
    headers = {"Content-Type": content_type}
    return cls(request.url, body=body, headers=headers, request=request, real_url="kept")


class Answer(scrapy.http.TextResponse):
    """Built from the service's answer alone, as Scrapfly's response is."""

    __slots__ = ("_state",)
    real_url = property(lambda self: self._state)

    def __init__(self, request, answer):
        self._state = "kept"
        super().__init__(request.url, body=answer, request=request)


def with_attribute(response):
    response.real_url = "kept"
    response.css("p")
    return response


class Plain(scrapy.http.HtmlResponse):
    real_url = None

    def css(self, query):
        if not hasattr(self, "_page"):
            self._page = scrapy.Selector(text=self.text)
        return self._page.css(query)


class Defaulting(scrapy.http.HtmlResponse):
    state = "of its class"

    def __init__(self, *arguments, tries=0, **keywords):
        super().__init__(*arguments, **keywords)
        self.tries, self.page = tries, scrapy.Selector(text=self.text)

    @property
    def real_url(self):
        return self.state * self.tries

    def css(self, query):
        return self.page.css(query)


def with_state(response):
    response.state = "kept"
    return response


class Popping(scrapy.http.HtmlResponse):
    def __init__(self, *arguments, **keywords):
        self.real_url = keywords.pop("answer")
        super().__init__(*arguments, **keywords)


SERVICES = {
    "own-defaults": lambda r: with_state(
        Defaulting(r.url, body=STALE.encode("utf-16-le"), tries=1)
    ),
    "own-keyword": lambda r: Popping(r.url, body=STALE.encode("utf-16"), answer="kept"),
    "own-constructor": lambda r: Answer(r, STALE.encode("utf-16")),
    "own-attribute": lambda r: with_attribute(Plain(r.url, body=STALE.encode("utf-16-le"))),
    "zyte-browser": lambda r: zyte(r, content_type=labelled("cp1251"), browserHtml=STALE),
    "zyte-baked": lambda r: zyte(r, content_type=labelled("latin1"), browserHtml=BAKED),
    "zyte-raw": lambda r: zyte_raw(r, STALE.encode("cp1251")),
    "zyte-utf16": lambda r: zyte_raw(r, STALE.encode("utf-16")),
    "splash": lambda r: splash(SplashTextResponse, r, STALE.encode(), "text/html"),
    "splash-raw": lambda r: splash(SplashTextResponse, r, STALE.encode("utf-16"), "text/html"),
    "splash-json": lambda r: splash(
        SplashJsonResponse, r, json.dumps({"html": STALE}).encode(), "application/json"
    ),
}


class Service:
    def process_request(self, request, spider=None):
        return SERVICES[page_name(request)](request)


class Reading(Spider):
    def parse(self, response):
        answer = getattr(response, "raw_api_response", None)
        yield {
            "page": page_name(response),
            "class": type(response).__name__,
            "state": answer["echoData"] if answer else response.real_url,
            "text": response.css("p::text").get(),
            "as_read": response.css("p::text").get().encode(),
        }


def test_class_state_and_text(server):
    urls = [f"{server.url}/{name}" for name in SERVICES]
    pages = crawl(Reading, {"DOWNLOADER_MIDDLEWARES": {Service: 950}}, urls=urls).pages
    assert {name: (p["class"], p["text"], p["encoding_used"]) for name, p in pages.items()} == {
        "own-defaults": ("Defaulting", RUSSIAN, "utf-16le (detected)"),
        "own-keyword": ("Popping", RUSSIAN, "utf-16le"),
        "own-constructor": ("Answer", RUSSIAN, "utf-16le"),
        "own-attribute": ("Plain", RUSSIAN, "utf-16le (detected)"),
        "zyte-browser": ("ZyteAPITextResponse", RUSSIAN, "utf-8"),
        "zyte-baked": ("ZyteAPITextResponse", FRENCH, "utf-8"),
        "zyte-raw": ("ZyteAPITextResponse", RUSSIAN, "windows-1251 (meta override)"),
        "zyte-utf16": ("ZyteAPITextResponse", RUSSIAN, "utf-16le"),
        "splash": ("SplashTextResponse", RUSSIAN, "utf-8"),
        "splash-raw": ("SplashTextResponse", RUSSIAN, "utf-16le"),
        "splash-json": ("SplashJsonResponse", RUSSIAN, "utf-8"),
    }
    assert {page["state"] for page in pages.values()} == {"kept"}
    assert pages.pop("zyte-baked")["as_read"].decode() == misread(FRENCH)
    assert {page["as_read"].decode() for page in pages.values()} == {RUSSIAN}
