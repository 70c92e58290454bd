import pytest
from scrapy import Request
from scrapy.http import HtmlResponse, Response, XmlResponse
from scrapy.settings import Settings

from scrapy_charset import original_body, redecode

from .crawling import PageSpider, crawl
from .samples import FRENCH, PNG, RUSSIAN, html, labelled
from .test_middleware import PAGES

URL = "https://example.com/page"


def saved(body=FRENCH.encode(), **options):  # noqa: B008
    return HtmlResponse(URL, body=body, headers={"Content-Type": labelled("latin1")}, **options)


@pytest.mark.parametrize("settings", [None, {"CHARSET_REWRITE_BODIES": False}])
def test_a_saved_page_is_delivered_as_in_a_crawl(server, settings):
    urls = server.serve({name: page[0] for name, page in PAGES.items()})
    crawled = crawl(PageSpider, settings, urls=urls).pages
    for url, (name, (reply, *_)) in zip(urls, PAGES.items(), strict=True):
        response = Response(url, body=reply.body, headers={"Content-Type": reply.content_type})
        (page,) = PageSpider().parse(redecode(response, settings))
        for key in ("text", "body", "original", "flags", "record"):
            assert page[key] == crawled[name][key], (name, key)
        assert page["headers"][b"Content-Type"] == crawled[name]["headers"][b"Content-Type"]


def test_the_given_response_stays_as_it_is():
    response = saved(request=Request(URL, meta={"mine": 1}, cb_kwargs={"a": 2}))
    page = redecode(response)
    assert (page.text, page.meta["mine"], page.cb_kwargs) == (FRENCH, 1, {"a": 2})
    assert (response.meta, response.encoding) == ({"mine": 1}, "cp1252")
    assert response.headers["Content-Type"] == labelled("latin1").encode()
    assert redecode(response).text == redecode(page).text == FRENCH  # though both have been read


def test_a_page_gets_no_meta_key_if_a_crawl_would_give_it_none():
    page = redecode(saved(), {"CHARSET_META": False})
    assert (page.text, page.meta) == (FRENCH, {})


def test_the_encoding_that_a_test_passes_is_only_a_label():
    body = html(RUSSIAN).encode("cp1251")
    page = redecode(HtmlResponse(URL, body=body, encoding="utf-8"))
    assert page.css("p::text").get() == RUSSIAN


@pytest.mark.parametrize(("text", "encoding"), [("Ščř", "cp1250"), ("ЖК 5", "koi8-r")])
def test_it_settles_a_page_that_has_no_other_label(text, encoding):
    response = HtmlResponse(URL, body=f"<p>{text}</p>", encoding=encoding)
    assert (redecode(response).css("p::text").get(), response.headers) == (text, {})


@pytest.mark.parametrize("url", ["", "page.html"])
def test_a_saved_page_needs_no_real_url(url):
    page = redecode(saved().replace(url=url))
    assert (page.url, page.text, page.meta["charset"]["encoding"]) == (url, FRENCH, "utf-8")


@pytest.mark.parametrize(
    ("settings", "meta", "used"),
    [
        (Settings({"CHARSET_OVERRIDES": {"example.com": "koi8-r"}}), {}, "koi8-r (forced)"),
        ({}, {"charset_encoding": "cp1251"}, "windows-1251 (forced)"),
        ({}, {"dont_redecode": True}, None),
        ({"CHARSET_ENABLED": False}, {}, None),
        ({"CHARSET_AUDIT": True}, {}, None),
    ],
)
def test_settings_and_meta_keys_count(settings, meta, used):
    page = redecode(saved(request=Request(URL, meta=meta)), settings)
    assert page.meta.get("charset", {}).get("encoding_used") == used
    assert page.text != FRENCH


def test_other_responses():
    assert redecode(Response(URL, body=PNG)).body == PNG
    assert redecode(saved(b"")).text == ""
    feed = redecode(XmlResponse(URL, body=(body := f"<a>{RUSSIAN}</a>".encode("utf-16"))))
    assert (feed.xpath("//a/text()").get(), original_body(feed)) == (RUSSIAN, body)


def test_a_wrong_setting_raises():
    with pytest.raises(ValueError, match="CHARSET_TRIM must be"):
        redecode(saved(), {"CHARSET_TRIM": "maybe"})
