"""Right text can hold a character that the page's own encoding lacks."""

import json
from urllib.parse import quote

import pytest
import scrapy
from scrapy.http import HtmlResponse

from scrapy_charset.response.escaping import escape_lacking

from .crawling import PageSpider, Spider, crawl, page_name
from .samples import FRENCH, JAPANESE, RUSSIAN, labelled
from .server import Reply

RAW = {"CHARSET_REPAIR": False}  # so that the pipeline cannot cover for the middleware
SITES = {
    "windows-1251": (RUSSIAN, "чай"),
    "windows-1252": (FRENCH, "thé"),
    "shift_jis": (JAPANESE, "お茶"),
}
WIDGET = "Share this page ✓✓ with your friends 👍 ✔"


def page(encoding, fragment):
    text, word = SITES[encoding]
    own = (
        f"<p>{text}</p>" * 5
        + f'<a href="/next-{encoding}?q={word}">next</a>'
        + f'<form method="post" action="/form-{encoding}"><input name="q"></form>'
    )
    return Reply(own.encode(encoding) + fragment.encode(), labelled(encoding))


class Searching(Spider):
    def parse(self, response):
        name = page_name(response)
        yield from response.follow_all(css="a", callback=self.ignore)
        data = {"q": SITES[name][1]}
        yield scrapy.FormRequest.from_response(response, formdata=data, callback=self.ignore)
        yield {"page": name, "problems": response.meta.get("charset", {}).get("problems")}

    def ignore(self, response):
        pass


def requests_from(server, fragment, settings, encodings=SITES):
    server.received.clear()
    urls = server.serve({name: page(name, fragment) for name in encodings})
    result = crawl(Searching, settings, urls=urls)
    return sorted(server.received), result


@pytest.mark.parametrize(
    "fragment", [f"<div>{WIDGET}</div>", f"<!-- {WIDGET} -->", f'<script>a = "{WIDGET}"</script>']
)
def test_queries_go_out_in_the_pages_own_encoding(server, fragment):
    received, result = requests_from(server, fragment, {})
    for name, (_, word) in SITES.items():
        query = "q=" + quote(word, encoding=name)
        assert (f"/next-{name}?{query}", b"") in received
        assert (f"/form-{name}", query.encode()) in received
        assert "mixed" in result.pages[name]["problems"]


@pytest.mark.parametrize("repair_pages", [False, True])
@pytest.mark.parametrize(
    "fragment",
    [
        '<a href="/share?city=Wrocław">Wrocław</a>',
        '<a href="/share?ok=✓✓">Thanks ✓✓</a>',
        '<a href="/share?price=5€–9€">Thanks ✓✓</a>',
        '<a href="/share?q=thé">Thanks ✓✓</a><a href="/share?q=чай">Thanks</a>',
        '<a href="/share">Dziękujemy, Wrocław</a>',
    ],
)
def test_with_queries_in_both_encodings_all_go_out_as_they_do_without_us(
    server, fragment, repair_pages
):
    encodings = ["windows-1251", "windows-1252"]
    stock, _ = requests_from(server, fragment, {"ADDONS": {}}, encodings)
    ours, result = requests_from(
        server, fragment, {"CHARSET_REPAIR_PAGES": repair_pages}, encodings
    )
    assert ours == stock
    assert any(path.startswith("/share") for path, _ in ours)
    assert all(item["problems"] == ["recovery-skipped"] for item in result.items)
    assert "CHARSET_MAX_RECOVERY_SIZE" not in result.log


def test_a_link_in_utf8_on_a_wide_page_goes_out_as_it_does_without_us(server):
    fragment = '<a href="/share?q=Café">ありがとうございます ✓</a>'
    stock, _ = requests_from(server, fragment, {"ADDONS": {}}, ["shift_jis"])
    assert ("/share?q=Caf%C3%A9", b"") in stock
    assert requests_from(server, fragment, {}, ["shift_jis"])[0] == stock


class Following(Searching):
    def parse(self, response):
        yield {"page": page_name(response), "text": response.text, "encoding": response.encoding}
        yield from response.follow_all(css="a", callback=self.ignore)


def test_a_page_that_shows_no_need_of_its_own_encoding_becomes_utf8(server):
    link = '<a href="/search?q=Wrocław">Wrocław</a>'
    parts = {
        "linking": (f"<p>{FRENCH}</p>" * 5, link),
        "content": (f"<p>{FRENCH}</p>" * 5, "<p>Antonín Dvořák</p>"),
        "asking": (f"<p>{FRENCH}</p>" * 5, '<form accept-charset="UTF-8">Thanks ✓✓</form>'),
        "refreshing": (f"<p>{FRENCH}</p>" * 5, "<b onclick=\"go('/s?q=✓✓')\">Thanks</b>"),
        "english": ("<p>It’s the shop’s “best” kettle – £5 © 2020</p>" * 5, "<p>Thanks ✓✓</p>"),
    }
    replies = {
        name: Reply(own.encode("cp1252") + added.encode(), labelled("windows-1252"))
        for name, (own, added) in parts.items()
    }
    pages = crawl(Following, RAW, urls=server.serve(replies)).pages
    for name, texts in parts.items():
        assert (pages[name]["text"], pages[name]["encoding"]) == ("".join(texts), "utf-8")
    assert "/search?q=" + quote("Wrocław") in server.paths


class Rereading(Spider):
    def parse(self, response):
        name = page_name(response)
        twins = [
            response,
            response.replace(body=response.text.replace("<br>", " ")),
            response.replace(encoding=name),
            HtmlResponse(response.url, body=response.body, headers=response.headers),
        ]
        queries = ("p::text", "div::text", "div::attr(title)")
        seen = [
            [*(twin.css(q).get() for q in queries), json.loads(twin.css("script::text").get())]
            for twin in twins
        ]
        yield {"page": name, "seen": seen, "flags": list(map(str, response.flags))}


def test_every_reader_gets_the_characters(server):
    fragment = f'<div title="{WIDGET}">{WIDGET}</div><script type="text/json">"{WIDGET}"</script>'
    urls = server.serve({name: page(name, fragment) for name in SITES})
    pages = crawl(Rereading, RAW, urls=urls).pages
    for name, (text, _) in SITES.items():
        assert pages[name]["seen"] == [[text, WIDGET, WIDGET, WIDGET]] * 4
        assert pages[name]["flags"] == ["charset-transcoded"]


@pytest.mark.parametrize(
    ("html", "escaped"),
    [
        ("é✓<SCRIPT>é✓</SCRIPT>✓", "é&#10003;<SCRIPT>é\\u2713</SCRIPT>&#10003;"),
        ("<!-- <script> -->✓", "<!-- <script> -->&#10003;"),
        ('<script src="a"/>✓', '<script src="a"/>&#10003;'),
        ("<scripture>✓", "<scripture>&#10003;"),
        ("<script><!-- 👍 --></script>", "<script><!-- \\ud83d\\udc4d --></script>"),
    ],
)
def test_only_code_gets_the_escapes_of_code(html, escaped):
    assert escape_lacking(html, "windows-1252") == escaped


@pytest.mark.parametrize("template", ["name;n\n{};1\n{};2\n", 'show({{"a":"{}","b":"{}"}})'])
def test_what_only_claims_to_be_html_gets_no_escapes(server, template):
    text = template.format(FRENCH, "Vérifié ✓")
    legacy, rest = text.split("Vérifié")
    body = legacy.encode("cp1252") + f"Vérifié{rest}".encode()
    urls = server.serve({"page": Reply(body, labelled("windows-1252"))})
    assert crawl(PageSpider, urls=urls).items[0]["text"].decode() == text


def test_a_fragment_that_starts_with_text_is_still_html(server):
    body = f'25|<p>{RUSSIAN * 3}</p><form action="/form"><input name="q"></form>'.encode("cp1251")
    reply = Reply(body + f"<p>{WIDGET}</p>|0".encode(), labelled("windows-1251"))
    crawl(Searching, urls=server.serve({"windows-1251": reply}))
    assert "/form?q=" + quote("чай", encoding="cp1251") in server.paths


def test_a_repaired_page_with_a_wave_dash_keeps_its_encoding(server):
    body = f'<p>{JAPANESE}1\u301c2</p><p>caf&Atilde;&copy;</p><a href="/next?q=東京">next</a>'
    reply = Reply(body.encode("euc_jp"), labelled("euc-jp"))
    result = crawl(Following, {"CHARSET_REPAIR_PAGES": True}, urls=server.serve({"page": reply}))
    assert "café" in result.items[0]["text"]
    assert "/next?q=" + quote("東京", encoding="euc_jp") in server.paths


def test_html_inside_another_format_keeps_its_encoding(server):
    body = f"1|#|<p>{RUSSIAN * 3}</p>".encode("cp1251") + f"<p>{WIDGET}</p>|0|".encode()
    urls = server.serve({"page": Reply(body, labelled("windows-1251"))})
    (item,) = crawl(Following, RAW, urls=urls).items
    assert (item["encoding"], item["text"]) == ("cp1251", body.decode("cp1251"))
