"""Everything that reads a response agrees with its text."""

import codecs
import gzip
import io
import json
from urllib.parse import quote

import lxml.html
import pytest
import scrapy
from lxml import etree
from PIL import Image
from scrapy.http import XmlResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.linkextractors import LinkExtractor
from scrapy.loader import ItemLoader
from scrapy.spiders import CrawlSpider, CSVFeedSpider, Rule, SitemapSpider, XMLFeedSpider
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.iterators import xmliter_lxml
from w3lib.url import safe_url_string

from scrapy_charset.compat import w3lib_decodes_like_a_browser

from .crawling import PageSpider, Spider, crawl, page_name, scrapy_command
from .samples import CHINESE, FRENCH, JAPANESE, KOREAN, LEGACY, RUSSIAN, TAIWANESE, html, labelled
from .server import Reply

UTF8, LATIN1 = labelled("utf-8"), labelled("latin1")
RAW = {"CHARSET_REPAIR": False}  # so that the pipeline cannot cover for the middleware


def variants(template, media_type):
    """One document served in each way. Yields name, reply, word, and the links' encoding."""

    def fill(text, word, name):
        return template.format(text=text, word=word, name=name)

    lie = labelled("utf-8", media_type)
    for name, text, word, codec, content_type, sent in [
        ("honest", FRENCH, "thé", "cp1252", labelled("latin1", media_type), "cp1252"),
        ("relabelled", RUSSIAN, "чай", "cp1251", lie, "cp1251"),
        ("utf8", FRENCH, "thé", "utf-8", labelled("latin1", media_type), "utf-8"),
        ("four-byte", CHINESE, "𠮷茶", "gb18030", labelled("gbk", media_type), "gb18030"),
        ("utf16", RUSSIAN, "чай", "utf-16", media_type, "utf-8"),
        ("utf8-bom", FRENCH, "thé", "utf-8-sig", labelled("utf-8-sig", media_type), "utf-8"),
    ]:
        yield name, Reply(fill(text, word, name).encode(codec), content_type), text, word, sent
    body = fill(FRENCH + " @", "thé", "mixed").encode().replace(b"@", b"Soci\xe9t\xe9")
    yield "mixed", Reply(body, lie), FRENCH + " Société", "thé", "utf-8"
    body = fill(FRENCH + " @", "thé", "island").encode("cp1252").replace(b"@", "Société".encode())
    yield (
        "island",
        Reply(body, labelled("latin1", media_type)),
        FRENCH + " Société",
        "thé",
        "cp1252",
    )
    body = codecs.BOM_UTF8 + fill(RUSSIAN, "чай", "false-bom").encode("cp1251")
    yield "false-bom", Reply(body, labelled("cp1251", media_type)), RUSSIAN, "чай", "cp1251"


def serve(server, template, media_type):
    cases = list(variants(template, media_type))
    return server.serve({name: reply for name, reply, *_ in cases}), cases


def texts(cases):
    return {name: text for name, _, text, _, _ in cases}


class Browsing(Spider):
    def parse(self, response):
        loader = ItemLoader({}, response=response)
        loader.add_css("loaded", "p::text")
        yield {
            "page": page_name(response),
            "css": response.css("p::text").get(),
            "xpath": response.xpath("string(//p)").get(),
            **loader.load_item(),
        }
        yield response.follow(response.css("a")[0], self.ignore)
        yield scrapy.FormRequest.from_response(response, callback=self.ignore)

    def ignore(self, response):
        pass


PAGE = (
    '<p>{text}</p><a href="/next-{name}?q={word}">next</a>'
    '<form method="post" action="/form-{name}"><input name="q" value="{word}"></form>'
)


def test_selectors_loaders_links_and_forms(server):
    urls, cases = serve(server, PAGE, "text/html")
    pages = crawl(Browsing, RAW, urls=urls).pages
    for name, _, text, word, sent in cases:
        assert [pages[name][key] for key in ("css", "xpath", "loaded")] == [text, text, [text]]
        query = "q=" + quote(word, encoding=sent)
        assert (f"/next-{name}?{query}", b"") in server.received
        assert (f"/form-{name}", query.encode()) in server.received


class Crawling(CrawlSpider):
    name = "crawling"
    rules = (Rule(LinkExtractor()),)


def test_link_extractor(server):
    urls, cases = serve(server, PAGE, "text/html")
    crawl(Crawling, start_urls=urls)
    for name, _, _, word, sent in cases:
        assert f"/next-{name}?q={quote(word, encoding=sent)}" in server.paths


class Ignoring(Spider):
    def parse(self, response):
        pass


def test_meta_refresh(server):
    page = '<meta http-equiv="refresh" content="0; url=/next-{name}?q={word}"><p>{text}</p>'
    urls, cases = serve(server, page, "text/html")
    # Some versions send a refresh in the page's encoding, and some always in UTF-8.
    crawl(Ignoring, {"ADDONS": {}}, urls=urls[:1])
    always_utf8 = server.paths[-1].endswith("th%C3%A9")
    server.received.clear()
    crawl(Ignoring, urls=urls)
    for name, _, _, word, sent in cases:
        query = quote(word, encoding="utf-8" if always_utf8 else sent)
        assert f"/next-{name}?q={query}" in server.paths


class Asking(Browsing):
    def parse(self, response):
        raw = response.body.decode(response.encoding)
        yield {"css": response.css("p::text").get(), "raw": raw.encode()}
        yield response.follow("/own?q=Müller", self.ignore)
        yield from response.follow_all(css="a", callback=self.ignore)


@pytest.mark.parametrize(
    ("text", "query", "sent"),
    [
        ("© 2020 Tea Ltd", "tea", "utf-8"),
        ("Home » Tea", "th&eacute;", "utf-8"),
        ("Tea®", "Tea®", "cp1252"),
        ("Tea for £5", "tea", "cp1252"),
        ("Home » Shop » Drinks » Tea » Green", "tea", "cp1252"),
        ("Café", "tea", "cp1252"),
    ],
)
def test_a_stray_sign_does_not_change_how_a_utf8_site_is_asked(server, text, query, sent):
    body = f'<p>{text}</p><a href="/next?q={query}">next</a>'.encode("cp1252")
    result = crawl(Asking, RAW, urls=server.serve({"page": Reply(body, UTF8)}))
    assert (result.items[0]["css"], result.items[0]["raw"]) == (
        text,
        body.decode("cp1252").encode(),
    )
    assert "/own?q=" + quote("Müller", encoding=sent) in server.paths
    assert "/next?q=" + quote(query.replace("&eacute;", "é"), encoding=sent) in server.paths


class ParsingBytes(Spider):
    def parse(self, response):
        found = lxml.html.fromstring(response.body).findtext(".//p")
        texts = [found, response.css("p::text").get(), response.replace().css("p::text").get()]
        yield {"page": page_name(response), "texts": texts, "start": response.text[:6].encode()}


@pytest.mark.skipif(etree.LIBXML_VERSION < (2, 12), reason="its meta tag beats a BOM")
def test_lxml_reads_a_body_that_became_utf8(server):
    def page(text, label=None):
        meta = f'<meta http-equiv="Content-Type" content="text/html; charset={label}">'
        return f"<html><head>{meta if label else ''}</head><body><p>{text}</p>"

    def late(label):
        return f'<html><head><title>Café</title><meta charset="{label}"></head><p>{FRENCH}</p>'

    review = "<div>Avis de Łukasz: świetny produkt, très bien</div>".encode()
    bodies = {
        "stale": (RUSSIAN, page(RUSSIAN, "windows-1251").encode("cp1251") + review),
        "bare": (FRENCH, page(FRENCH).encode("cp1252") + review),
        "wide": (RUSSIAN, page(RUSSIAN, "utf-16").encode("utf-16")),
        "doubled": (FRENCH, codecs.BOM_UTF8 + page(FRENCH, "latin1").encode("utf-8-sig")),
        "late": (FRENCH, late("utf-16").encode("utf-16")),
        "late-unmarked": (FRENCH, late("utf-16").encode("utf-16-le")),
        "late-utf8": (FRENCH, late("utf-8").encode("utf-16")),
        "late-doubled": (FRENCH, codecs.BOM_UTF8 + late("utf-8").encode("utf-8-sig")),
    }
    urls = server.serve({name: Reply(body, "text/html") for name, (_, body) in bodies.items()})
    pages = crawl(ParsingBytes, RAW, urls=urls).pages
    for name, (text, _) in bodies.items():
        assert (pages[name]["texts"], pages[name]["start"]) == ([text] * 3, b"<html>"), name


def test_a_meta_tag_that_utf16_hid_says_utf8(server):
    page = (
        '<meta charset="{0}"><META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset={0}">'
        "<![if !IE]><basefont size=2>"
        '<meta id=ct content="application/xhtml+xml ; charset={0}" http-equiv=content-type>'
        "<title>On <meta charset=gbk></title><link title='<a><meta charset=gbk>'>"
        '<meta content="Use charset=latin1" name="description"><!-- <meta charset="koi8-r"> -->'
        '<meta http-equiv="refresh" content="900; url=/?charset=gbk"><p title="<meta charset=gbk>">'
        "<input value='<head><meta charset=gbk>'><xmp><meta charset=gbk></xmp>"
    ) + RUSSIAN
    labels = ("utf-16", "unicode", "iso-8859-1")
    urls = server.serve({name: Reply(page.format(name).encode("utf-16")) for name in labels})
    pages = crawl(PageSpider, urls=urls).items
    text = page.format("utf-8").encode()
    assert [(p["body"], p["text"]) for p in pages] == [(codecs.BOM_UTF8 + text, text)] * 3


@pytest.mark.parametrize(
    "text",
    [
        f'<meta charset="utf-8"><title>{RUSSIAN}</title>',  # selectolax would take a BOM for text
        f'name;html\n{RUSSIAN};<meta charset="koi8-r">',
    ],
    ids=["an early tag that says so", "no markup"],
)
def test_utf16_that_only_becomes_utf8(server, text):
    (page,) = crawl(PageSpider, urls=server.serve({"page": Reply(text.encode("utf-16"))})).items
    assert page["body"] == text.encode()


def test_unlabelled_ascii_page_sends_what_it_did_without_us(server):
    page = PAGE.format(text="", word="th&eacute;", name="ascii")
    urls = server.serve({"page": Reply(page.encode())})
    crawl(Browsing, {"ADDONS": {}}, urls=urls)
    stock = sorted(server.received)
    server.received.clear()
    crawl(Browsing, urls=urls)
    assert sorted(server.received) == stock


class Following(Spider):
    """Gets each page as a callback's response, or awaits it, which keeps its bytes."""

    inline = False

    async def parse(self, response):
        if self.inline:
            request = scrapy.Request(response.url, NO_CALLBACK)
            engine = self.crawler.engine
            if hasattr(engine, "download_async"):
                response = await engine.download_async(request)
            else:
                response = await maybe_deferred_to_future(engine.download(request))
        if isinstance(response, XmlResponse):
            yield {"page": page_name(response), "items": len([*xmliter_lxml(response, "item")])}
        else:
            query = response.follow(response.css("a")[0]).url.partition("?")[2]
            text = response.css("p::text").get().encode()
            yield {"page": page_name(response), "text": text, "query": query}


@pytest.mark.parametrize("inline", [False, True])
def test_a_link_that_the_real_encoding_cannot_hold_is_still_followed(server, inline):
    link, fitting = '<a href="?q=&#321;&oacute;d&#378;">', '<a href="?q=th&eacute;">'
    replies = {
        "relabelled": Reply(html(FRENCH + link).encode("cp1252"), UTF8),
        "fragment": Reply(html(f'{FRENCH}<a href="?q=l\'a#&#321;">').encode("cp1252"), UTF8),
        # Here stock Scrapy sends the page's own bytes, which UTF-8 would spoil.
        "latin1": Reply(html(f'{RUSSIAN}<a href="?q=чай">{link}').encode("cp1251"), LATIN1),
        "custom": Reply(
            html(f"Tea<style-guide>{FRENCH}{fitting}</style-guide>").encode("cp1252"), UTF8
        ),
        "prose": Reply(
            html(f"{FRENCH}{fitting}Why?&#321;<a href=mailto:a?b=&#321;>").encode("cp1252"), UTF8
        ),
        "comment": Reply(html(f"Tea<!-- © Société -->{fitting}").encode("cp1252"), UTF8),
        "unused": Reply(html(f"{FRENCH}{fitting}<!-- {link} -->").encode("cp1252"), UTF8),
        "blank": Reply(html(f'{FRENCH}<a href="?q=1&emsp;">').encode("cp1252"), UTF8),
        "colon": Reply(html(f'{FRENCH}<a href="at_12:30?q=&#321;">').encode("cp1252"), UTF8),
        "sloppy": Reply(html(f"{FRENCH}<a Href=' HTTP://a/?q=&#321'>").encode("cp1252"), UTF8),
        "app": Reply(html(f'{FRENCH}<a href="viber://send?q=&#321;">').encode("cp1252"), UTF8),
        "plain": Reply(html(FRENCH + link).encode("cp1252"), "text/plain; charset=utf-8"),
        "void": Reply(html(f'{FRENCH}<a href="?q=&#xFDD0;">').encode("cp1252"), UTF8),
        "bom": Reply(codecs.BOM_UTF8 + html(FRENCH + link).encode("cp1252"), UTF8),
        "bom-only": Reply(codecs.BOM_UTF8 + html(FRENCH + link).encode("cp1252"), LATIN1),
    }
    pages = crawl(Following, urls=server.serve(replies), inline=inline).pages
    assert {name: (page["text"].decode(), page["query"]) for name, page in pages.items()} == {
        "relabelled": (FRENCH, "q=" + quote("Łódź")),
        "fragment": (FRENCH, "q=" + safe_url_string("http://a/?l'a#Ł").partition("?")[2]),
        "latin1": (RUSSIAN, "q=%F7%E0%E9"),
        "custom": ("Tea", "q=th%E9"),
        "prose": (FRENCH, "q=th%E9"),
        "comment": ("Tea", "q=th%C3%A9"),
        "unused": (FRENCH, "q=th%E9"),
        "blank": (FRENCH, "q=1%E2%80%83"),
        "colon": (FRENCH, "q=%C5%81"),
        "sloppy": (FRENCH, "q=%C5%81"),
        "app": (FRENCH, "q=%C5%81"),
        "plain": (FRENCH, "q=" + quote("Łódź")),
        "void": (FRENCH, "q=%EF%B7%90"),
        "bom": (FRENCH, "q=" + quote("Łódź")),
        "bom-only": (FRENCH, "q=" + quote("Łódź")),
    }


class FollowingText(Spider):
    def parse(self, response):
        if "json" in page_name(response):
            text, link = response.json().values()
        else:
            text, link = response.xpath("//p/text() | //link/text() | //u/text() | //@src").getall()
        yield {"page": page_name(response), "text": text, "url": response.follow(link).url}


def test_a_link_outside_the_attributes_of_html_is_still_followed(server):
    feed = f"<rss><p>{FRENCH}</p><link>/?a=1&amp;q={{}}</link></rss>"
    picture = "data:image/svg+xml,&lt;text fill='#000'&gt;&#321;"
    bodies = {
        "feed": (feed.format("new &#321;"), "text/xml"),
        "fitting": (feed.format("th&#233;").replace("<rss>", "<rss>&#321;"), "text/xml"),
        "xhtml": (f'<html><p>{FRENCH}</p><img src="?q=&#321;"/></html>', "application/xml"),
        "json": (f'{{"text": "{FRENCH}", "next": "?q=\\u0141"}}', "application/json"),
        "json-key": (f'{{"text": "{FRENCH}", "next": "?f[a]=\\"\\u0141"}}', "application/json"),
        "json-route": (f'{{"text": "{FRENCH}", "next": "/#/\\u0141"}}', "application/json"),
        "keyless": (feed.replace("a=1&amp;q=", "").format("&#321;"), "text/xml"),
        "shown": (html(f"{FRENCH}<u>/?q=&#321;</u>"), "text/html"),
        "picture": (html(f'{FRENCH}<img src="{picture}">'), "text/html"),
    }
    replies = {
        name: Reply(body.encode("cp1252"), f"{media_type}; charset=utf-8")
        for name, (body, media_type) in bodies.items()
    }
    pages = crawl(FollowingText, urls=server.serve(replies)).pages
    assert pages.keys() == bodies.keys()
    for name, page in pages.items():
        assert page["text"] == FRENCH
        assert page["url"].endswith("th%E9" if name == "fitting" else "%C5%81")


class FollowingDescriptions(Spider):
    def parse(self, response):
        link = scrapy.Selector(text=response.xpath("//description/text()").get()).xpath("//@href")
        yield {"page": page_name(response), "url": response.follow(link[0]).url}


def test_a_link_in_the_html_of_a_feed_is_still_followed(server):
    descriptions = {
        "escaped": '&lt;a href="/?q=&amp;#321;"&gt;',
        "cdata": '<![CDATA[<a href="/?q=&#321;">]]>',
        "fitting": '<![CDATA[<a href="/?q=th&#233;">&#321;</a> #news&#321; Why?&#321;]]>',
        "long": '<![CDATA[<a href="/?q=th&#233;">&#321;</a>]]>' + " " * 1_000_000,
    }
    feed = f"<rss><title>{FRENCH}</title><description>{{}}</description></rss>"
    replies = {
        name: Reply(feed.format(description).encode("cp1252"), labelled("utf-8", "text/xml"))
        for name, description in descriptions.items()
    }
    pages = crawl(FollowingDescriptions, urls=server.serve(replies)).pages
    queries = {name: page["url"].rpartition("=")[2] for name, page in pages.items()}
    assert queries == {
        "escaped": "%C5%81",
        "cdata": "%C5%81",
        "fitting": "th%E9",
        "long": "th%C3%A9",
    }


class Submitting(Spider):
    def parse(self, response):
        frames = response.xpath("//iframe/@src | //@data-href | //@data-next").getall()
        urls = [response.follow(frame).url for frame in frames]
        form = scrapy.FormRequest.from_response(response, formdata={"q": "thé"})
        sent = [url.partition("?")[2] for url in (*urls, form.url)]
        yield {"page": page_name(response), "sent": sent, "body": form.body}


def test_a_form_that_needs_utf8_is_sent_as_without_us(server):
    forms = {
        "value": '<form><input type="hidden" name="utf8" value="&#x2713;"></form>',
        "button": '<form><input type="submit" name="go" value="Go &rarr;"></form>',
        "name": '<form><input name="&#321;" value="1"></form>',
        "option": '<form><select name="town"><option>&#321;&oacute;d&#378;</select></form>',
        "textarea": '<form><textarea name="note">&#321;</textarea></form>',
        "valued": '<form><textarea name="note" value="">&#321;</textarea></form>',
        "action": '<form method="post" action="?town=&#321;"></form>',
        "accepts": '<form accept-charset="UTF-8"></form>',
        "row": '<form></form><div data-href="?town=&#321;"></div>',
        "more": '<form></form><div data-next="/more?town=&#321;"></div>',
        "nested": "<div><form>" * 50 + '<input name="utf8" value="&#x2713;">',
        "late": '</body></html><form><input name="utf8" value="&#x2713;"></form>',
        "frame": '<form></form><iframe src="?town=&#321;"></iframe>',
    }
    replies = {
        name: Reply(html(f"All rights reserved © 2024{form}").encode("cp1252"), UTF8)
        for name, form in forms.items()
    }
    urls = server.serve(replies)
    ours, stock = crawl(Submitting, urls=urls), crawl(Submitting, {"ADDONS": {}}, urls=urls)
    assert stock.pages.keys() == forms.keys()
    for name, page in stock.pages.items():
        assert ours.pages[name] == page | {"encoding_used": "windows-1252 (detected)"}


def test_what_a_form_only_shows_does_not_change_its_encoding(server):
    form = """<form>&rarr;<input type="submit" value="&rarr;">
        <select name="in"><option value="pl">&#321;&oacute;d&#378;</select></form>"""
    urls = server.serve({"shown": Reply(html(FRENCH + form).encode("cp1252"), UTF8)})
    assert crawl(Submitting, urls=urls).pages["shown"]["sent"] == ["in=pl&q=th%E9"]


@pytest.mark.skipif(not w3lib_decodes_like_a_browser(), reason="Scrapy takes these labels itself")
@pytest.mark.parametrize("inline", [False, True])
def test_encodings_that_browsers_lack_break_no_reader(server, inline):
    feed = '<?xml version="1.0" encoding="cp437"?><feed><item>{}</item></feed>'
    link = '<a href="?q=th&eacute;">'
    replies = {
        "ascii-feed": Reply(feed.format("tea").encode(), "text/xml"),
        "feed": Reply(feed.format(FRENCH).encode("cp437", "ignore"), "text/xml"),
        "utf-7": Reply(html("Tea" + link).encode(), labelled("utf-7")),
        "hz": Reply(html(CHINESE + link).encode("hz"), labelled("hz-gb-2312")),
    }
    pages = crawl(Following, urls=server.serve(replies), inline=inline).pages
    assert [pages[name]["items"] for name in ("ascii-feed", "feed")] == [1, 1]
    assert [pages[name]["query"] for name in ("utf-7", "hz")] == ["q=th%C3%A9"] * 2
    assert pages["hz"]["text"].decode() == CHINESE


class Json(Spider):
    def parse(self, response):
        yield {
            "page": page_name(response),
            "values": [response.json()["text"], response.jmespath("text").get()],
        }


@pytest.mark.parametrize("media_type", ["application/json", "text/plain"])
def test_json(server, media_type):
    urls, cases = serve(server, '{{"text": "{text}"}}', media_type)
    pages = crawl(Json, RAW, urls=urls).pages
    assert {n: p["values"] for n, p in pages.items()} == {
        n: [t, t] for n, t in texts(cases).items()
    }


class Feed(XMLFeedSpider):
    name = "feed"

    def parse_node(self, response, node):
        yield {"page": page_name(response), "text": node.xpath("string(name)").get()}


@pytest.mark.parametrize("iterator", ["iternodes", "xml", "html"])
def test_xml_feeds(server, iterator):
    template = '<?xml version="1.0" encoding="utf-8"?><rss><item><name>{text}</name></item></rss>'
    urls, cases = serve(server, template, "application/xml")
    expected = texts(cases)
    extra = [(name, text.encode(codec), text) for name, codec, text in LEGACY]
    extra += [
        ("euc-jp", b"\xad\xa2" + JAPANESE.encode("euc_jp"), "②" + JAPANESE),
        ("shift_jis", b"\x87\x41\\~" + JAPANESE.encode("cp932"), "②\\~" + JAPANESE),
        ("euc-kr", ("똠" + KOREAN).encode("cp949"), "똠" + KOREAN),
        ("big5", b"\xa3\xe1" + TAIWANESE.encode("big5"), "€" + TAIWANESE),
        ("big5", b"\xa1\xfe" + TAIWANESE.encode("big5"), "／" + TAIWANESE),
        ("gbk", b"\x80" + CHINESE.encode("gbk"), "€" + CHINESE),
        ("macintosh", FRENCH.encode("mac_roman"), FRENCH),
        ("utf-8", RUSSIAN.encode()[:-2], RUSSIAN[:-2] + "\ufffd"),
    ]
    for index, (label, data, text) in enumerate(extra):
        body = template.replace("utf-8", label).encode().replace(b"{text}", data)
        urls += server.serve({f"{label}-{index}": Reply(body, "text/xml")})
        expected[f"{label}-{index}"] = text
    pages = crawl(Feed, RAW, start_urls=urls, iterator=iterator).pages
    assert {name: page["text"] for name, page in pages.items()} == expected


@pytest.mark.parametrize("media_type", ["text/html", "text/plain"])
def test_feeds_served_as_something_else(server, media_type):
    cases = {"euc-jp": JAPANESE, "iso-2022-jp": JAPANESE, "macintosh": FRENCH}
    replies = {
        name: Reply(
            f"<rss><item><name>{text}</name></item></rss>".encode(name), labelled(name, media_type)
        )
        for name, text in cases.items()
    }
    pages = crawl(Feed, RAW, start_urls=server.serve(replies)).pages
    assert {name: page["text"] for name, page in pages.items()} == cases


class Table(CSVFeedSpider):
    name = "table"

    def parse_row(self, response, row):
        yield {"page": page_name(response), **row}


def test_csv_feeds(server):
    urls, cases = serve(server, 'text,id\r\n"{text}",1\r\n', "text/csv")
    pages = crawl(Table, RAW, start_urls=urls).pages
    assert {name: page["text"] for name, page in pages.items()} == texts(cases)


class Sitemaps(SitemapSpider):
    name = "sitemaps"

    def parse(self, response):
        pass


@pytest.mark.parametrize("declared", ["", "utf-8", "iso-8859-1"])
def test_sitemaps(server, declared):
    declaration = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    entry = f"<url><loc>{server.url}/{{name}}/{{word}}</loc><note>{{text}}</note></url>"
    template = f"{declaration}<urlset>{entry}</urlset>"
    urls, cases = serve(server, template, "application/xml")
    plain = template.format(name="plain", word="thé", text="").encode()
    packed = template.format(name="packed", word="tea", text="").encode()
    urls += server.serve(
        {
            "plain": Reply(plain, labelled("utf-8", "text/xml")),
            "map.xml.gz": Reply(gzip.compress(packed), "application/gzip"),
        }
    )
    crawl(Sitemaps, sitemap_urls=urls)
    expected = {f"/{name}/{quote(word)}" for name, _, _, word, _ in cases}
    assert expected | {"/plain/th%C3%A9", "/packed/tea"} <= set(server.paths)


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_a_sitemap_that_only_its_gzip_gives_away(server, codec):
    sitemap = f"<urlset><url><loc>{server.url}/{{}}</loc></url></urlset>"
    types = {"map.php": "text/html", "map": "text/plain", "map.xml": "text/html", "x": "text/xml"}
    replies = {
        name: Reply(gzip.compress(sitemap.format(f"from/{name}").encode(codec)), content_type)
        for name, content_type in types.items()
    }
    crawl(Sitemaps, sitemap_urls=server.serve(replies))
    assert {f"/from/{name}" for name in types} <= set(server.paths)


def test_robots_txt_with_a_legacy_comment_still_names_its_sitemap(server):
    robots = f"# {FRENCH}\n".encode("cp1252") + f"Sitemap: {server.url}/catégories.xml".encode()
    server.serve({"cat%C3%A9gories.xml": Reply(b"<urlset/>", "text/xml")})
    crawl(Sitemaps, sitemap_urls=server.serve({"robots.txt": Reply(robots, "text/plain")}))
    assert "/cat%C3%A9gories.xml" in server.paths


class Titles(XMLFeedSpider):
    name = "titles"

    def parse_node(self, response, node):
        yield {"title": node.xpath("text()").get()}


def test_a_mixed_feed_that_may_not_be_rewritten_loses_no_item(server):
    titles = ["Café", "Crème brûlée", "Pâté de Noël", "Bûche glacée"]
    items = [f"<item>{title}</item>" for title in titles]
    feed = items[0].encode("cp1252") + "".join(items[1:]).encode()
    feed = b'<?xml version="1.0" encoding="ISO-8859-1"?><rss>%s</rss>' % feed
    reply = Reply(feed, "text/xml", headers={"Content-Disposition": "attachment"})
    found = crawl(Titles, start_urls=server.serve({"feed": reply})).items
    assert sorted(item["title"] for item in found) == sorted(titles)


def test_a_feed_that_may_not_be_rewritten_is_not_lost_for_the_sake_of_a_link(server):
    feed = f"<rss><item>{RUSSIAN}<link>/?q=&#321;</link></item></rss>".encode("cp1251")
    reply = Reply(
        feed, labelled("utf-8", "text/xml"), headers={"Content-Disposition": "attachment"}
    )
    (item,) = crawl(Titles, start_urls=server.serve({"feed": reply})).items
    assert item["title"] == RUSSIAN


def test_data_under_a_text_type_keeps_its_bytes(server):
    protobuf = b"\n\x14\n\x0f%s\x10\xc8\x01" % "Café crème xx".encode()
    replies = {name: Reply(protobuf, f"text/{name}") for name in ("plain", "html")}
    pages = crawl(PageSpider, urls=server.serve(replies)).pages
    assert [page["body"] for page in pages.values()] == [protobuf] * 2


class BothWays(Spider):
    def parse(self, response):
        yield {"page": page_name(response), "json": response.json(), "text": response.text}


def test_json_that_may_be_utf8_or_as_labelled_is_read_as_in_stock_scrapy(server):
    values = {"ohms": ("5 Ω", "utf-8"), "yen": ("¥", "utf-8"), "name": ("伪", "gbk")}
    replies = {
        name: Reply(f'["{value}"]'.encode(codec), labelled("gbk", "application/json"))
        for name, (value, codec) in values.items()
    }
    pages = crawl(BothWays, urls=server.serve(replies)).pages
    assert (pages["ohms"]["json"], pages["yen"]["json"]) == (["5 Ω"], ["¥"])
    assert pages["name"]["text"] == '["伪"]'


def test_json_that_may_be_utf8_is_still_repaired_on_request(server):
    reply = Reply('{"name": "ÐŸÑ€Ð¸"}'.encode(), labelled("cp1251", "application/json"))
    pages = crawl(PageSpider, {"CHARSET_REPAIR_PAGES": True}, urls=server.serve({"a": reply})).pages
    assert json.loads(pages["a"]["body"]) == {"name": "При"}


class StrictFeed(Spider):
    def parse(self, response):
        for node in xmliter_lxml(response, "item"):
            yield {"id": node.attrib["id"]}


def test_a_feed_that_may_be_utf8_loses_no_item(server):
    feed = '<rss><item id="1">CafÃ©</item><item id="2"/></rss>'.encode()
    urls = server.serve({"feed": Reply(feed, labelled("big5", "application/xml"))})
    assert sorted(item["id"] for item in crawl(StrictFeed, urls=urls).items) == ["1", "2"]


class Media(Spider):
    def parse(self, response):
        yield {"file_urls": self.files, "image_urls": self.images}


def test_files_and_images_are_stored_byte_for_byte(server, tmp_path):
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "JPEG")
    files = {name: reply for name, reply, *_ in variants("{text}", "text/plain")}
    files["zipped"] = Reply(gzip.compress(b"text"), "text/plain")
    settings = {
        "ITEM_PIPELINES": {
            "scrapy.pipelines.files.FilesPipeline": 1,
            "scrapy.pipelines.images.ImagesPipeline": 2,
        },
        "FILES_STORE": str(tmp_path),
        "IMAGES_STORE": str(tmp_path),
    }
    images = server.serve({"photo.jpg": Reply(picture.getvalue(), UTF8)})
    (item,) = crawl(
        Media, settings, urls=[server.url], files=server.serve(files), images=images
    ).items
    stored = [(tmp_path / entry["path"]).read_bytes() for entry in item["files"] + item["images"]]
    assert stored == [*(reply.body for reply in files.values()), picture.getvalue()]


@pytest.fixture
def project(tmp_path):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = settings\n")
    (tmp_path / "settings.py").write_text(
        'ADDONS = {"scrapy_charset.Addon": 100}\nSPIDER_MODULES = ["spiders"]\n'
        "TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = COOKIES_ENABLED = False\n"
    )
    (tmp_path / "spiders.py").write_text(
        "import scrapy\nclass One(scrapy.Spider):\n    name = 'one'\n"
        "    def parse(self, response):\n        yield {'text': response.css('p::text').get()}\n"
    )
    return tmp_path


def test_shell(server, project):
    (url,) = server.serve({"page": Reply(html(RUSSIAN).encode("cp1251"), UTF8)})
    shell = scrapy_command("shell", url, "-c", "response.css('p::text').get()", cwd=project)
    assert shell.stdout.decode().strip() == RUSSIAN


BY_HAND = (
    "ADDONS = {}\nDOWNLOADER_MIDDLEWARES = {'scrapy_charset.CharsetMiddleware': 585}\n"
    "ITEM_PIPELINES['scrapy_charset.CharsetPipeline'] = 0\n"
)
DEBUGGED = '''
import dataclasses, scrapy

@dataclasses.dataclass(slots=True)
class Page:
    text: str
    seen: str = ""

class Editing:
    def process_item(self, item, spider=None):
        item.seen = "by " + item.encoding_used
        return item

class One(scrapy.Spider):
    name = "one"

    def parse(self, response):
        """
        @url URL
        @scrapes text encoding_used
        """
        yield Page(" cafÃ© ")
'''


@pytest.mark.parametrize("settings", ["", BY_HAND], ids=["add-on", "by hand"])
def test_parse_and_check_see_what_a_crawl_gives(server, project, settings):
    (url,) = server.serve({"page": Reply(html(RUSSIAN).encode("cp1251"), labelled("cp1251"))})
    (project / "spiders.py").write_text(DEBUGGED.replace("URL", url), encoding="utf-8")
    with (project / "settings.py").open("a") as file:
        file.write("ITEM_PIPELINES = {'spiders.Editing': 300}\n" + settings)
    options = ["--spider", "one", "--pipelines", "--nocolour", "-o", "out.jsonl"]
    shown = scrapy_command("parse", url, *options, cwd=project).stdout.decode()
    expected = {"text": "café", "seen": "by windows-1251", "encoding_used": "windows-1251"}
    assert all(f"{key!r}: {value!r}" in shown for key, value in expected.items())
    assert json.loads((project / "out.jsonl").read_bytes()) == expected
    assert scrapy_command("check", cwd=project).returncode == 0
    failed = scrapy_command("check", "-s", "CHARSET_FIELD=", cwd=project)
    assert b"Missing fields: encoding_used" in failed.stderr


class Splitting(Spider):
    def parse(self, response):
        cards = response.css("p").getall() if "html" in response.url else [response.json()["a"]]
        yield {"cards": [response.replace(body=card).text for card in cards]}


@pytest.mark.parametrize(
    ("name", "body"),
    [("html", b"<p>4&#9733;</p><b>\xa350</b>"), ("json", b'{"a":"<p>4\\u2605</p>","b":"\xa350"}')],
)
def test_a_stray_byte_does_not_keep_a_part_from_becoming_a_response(server, name, body):
    media_type = "text/html" if name == "html" else "application/json"
    urls = server.serve({name: Reply(body, f"{media_type}; charset=utf-8")})
    assert crawl(Splitting, urls=urls).items[0]["cards"] == ["<p>4★</p>"]
