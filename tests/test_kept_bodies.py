"""CHARSET_REWRITE_BODIES, and its meta key."""

import gzip
import random

import pytest

from scrapy_charset import decode

from .crawling import PageSpider, crawl
from .samples import FRENCH, JAPANESE, KOREAN, LEGACY, RUSSIAN, html, labelled, misread
from .server import Reply
from .test_middleware import PAGES
from .test_readers import Feed

KEEP = {"CHARSET_REWRITE_BODIES": "False"}


@pytest.mark.parametrize(
    ("settings", "meta"), [(KEEP, None), ({}, {"charset_rewrite_bodies": False})]
)
def test_the_body_is_what_arrived_and_the_text_is_right(server, settings, meta):
    pages = {name: page[:2] for name, page in PAGES.items()}
    pages["garbled"] = (Reply(html(misread(FRENCH)).encode(), labelled("utf-8")), html(FRENCH))
    urls = server.serve({name: reply for name, (reply, _) in pages.items()})
    found = crawl(
        PageSpider, {**settings, "CHARSET_REPAIR_PAGES": True}, urls=urls, meta=meta
    ).pages
    for name, (reply, text) in pages.items():
        page = found[name]
        assert (page["body"], page["text"].decode(), page["flags"]) == (reply.body, text, []), name


@pytest.mark.parametrize(("value", "rewrites"), [(True, True), ("0", False), ("perhaps", False)])
def test_the_meta_key_wins(server, value, rewrites):
    urls = server.serve({"page": Reply(gzip.compress(b"text"))})
    settings, meta = {"CHARSET_REWRITE_BODIES": not rewrites}, {"charset_rewrite_bodies": value}
    result = crawl(PageSpider, settings, urls=urls, meta=meta, errors=True)
    assert (result.items[0]["body"] == b"text") == rewrites
    assert ("charset_rewrite_bodies must be True or False" in result.log) == (value == "perhaps")


@pytest.mark.parametrize("iterator", ["iternodes", "xml"])
def test_xml_feeds_are_still_parsed(server, iterator):
    cases = [
        *LEGACY,
        *(("utf-16", "utf-16", RUSSIAN), ("macintosh", "mac_roman", FRENCH)),
        *(("iso-2022-jp", "iso2022_jp", JAPANESE), ("euc-kr", "cp949", "똠" + KOREAN)),
    ]
    template = '<?xml version="1.0" encoding="{}"?><rss><item><name>{}</name></item></rss>'
    replies = {
        f"{label}-{n}": Reply(template.format(label, text).encode(codec), "text/xml")
        for n, (label, codec, text) in enumerate(cases)
    }
    pages = crawl(Feed, KEEP, start_urls=server.serve(replies), iterator=iterator).pages
    assert [pages[name]["text"] for name in replies] == [text for _, _, text in cases]


@pytest.mark.parametrize("rewrites", [True, False])
def test_a_page_in_cesu8_is_labelled_utf8(server, rewrites):
    halves = "Tea \ud83d\ude00".encode(errors="surrogatepass")
    urls = server.serve({"page": Reply(halves, "text/plain; charset=utf-8")})
    (page,) = crawl(PageSpider, {"CHARSET_REWRITE_BODIES": rewrites}, urls=urls).items
    assert (page["text"].decode(), page["encoding_used"]) == ("Tea 😀", "utf-8")
    assert (list(page["record"]["problems"]), page["body"] != halves) == (["cesu-8"], rewrites)


@pytest.mark.parametrize("content_type", ["text/calendar; charset=utf-8", "text/calendar"])
def test_lines_that_are_folded_inside_a_character_keep_their_bytes(server, content_type):
    replies = {}
    for number, text in enumerate((FRENCH, RUSSIAN, JAPANESE)):
        line = f"SUMMARY:{text}".encode()
        for at in [at for at, byte in enumerate(line) if 0x80 <= byte < 0xC0][:8]:
            body = b"BEGIN:VEVENT\r\n" + line[:at] + b"\r\n " + line[at:] + b"\r\nEND:VEVENT\r\n"
            replies[f"{number}-{at}"] = Reply(body, content_type)
    found = crawl(PageSpider, urls=server.serve(replies)).pages
    for name, reply in replies.items():
        expected = reply.body, reply.body.decode(errors="replace")
        assert (found[name]["body"], found[name]["text"].decode()) == expected


@pytest.mark.parametrize("line_break", [b"\n", b"<br />\n"])
def test_text_that_was_wrapped_by_counting_bytes_is_still_utf8(line_break):
    data = RUSSIAN.encode()
    body = line_break.join(data[at : at + 31] for at in range(0, len(data), 31))
    assert "\ufffd" in (expected := body.decode(errors="replace"))
    assert decode(body, labelled("utf-8")).text == expected


def test_keys_keep_their_bytes(server):
    chance = random.Random(1)
    keys = {f"k{number}": chance.randbytes(16) for number in range(300)}
    keys["known"] = bytes.fromhex("5e883e4f980ec6376115495b1154d62e")
    urls = server.serve({name: Reply(key, labelled("utf-8")) for name, key in keys.items()})
    found = crawl(PageSpider, urls=urls).pages
    assert {name: page["body"] for name, page in found.items()} == keys


def test_a_pdf_that_scrapy_takes_for_text_is_no_trouble(server):
    pdf = Reply(b"%PDF-1.4\n%\x93\x8c\x8b\x9e\n1 0 obj\n<< /Type /Catalog >>\n", "application/pdf")
    result = crawl(PageSpider, urls=server.serve({"page": pdf}))
    assert (result.items[0]["encoding_used"], "Text was lost" in result.log) == (None, False)


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [("euc-jp", "euc_jp", JAPANESE + "10\u301c18 \u22125"), ("big5", "big5", "天氣預報\u2022台北")],
)
def test_an_honest_page_keeps_the_text_that_this_scrapy_gives(server, label, codec, text):
    urls = server.serve({"page": Reply(html(text).encode(codec), labelled(label))})
    ours, stock = (crawl(PageSpider, {"CHARSET_ENABLED": on}, urls=urls) for on in (True, False))
    assert ours.items[0]["text"] == stock.items[0]["text"]


@pytest.mark.parametrize("label", ["cp950", "ms950", "x-x-big5"])
def test_big5_under_another_label_has_the_signs_of_windows(server, label):
    text = "週一\uff5e週五，哈利\u2027波特 特價\uffe5100"
    urls = server.serve({"page": Reply(html(text).encode("cp950"), labelled(label))})
    assert crawl(PageSpider, urls=urls).items[0]["text"].decode() == html(text)
