import csv
import io
import json
import unicodedata

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from lxml import etree
from scrapy.exporters import CsvItemExporter, JsonLinesItemExporter, XmlItemExporter

from scrapy_charset import clean_text, decode, repair_text, scan_text
from scrapy_charset.text.clean import Options, clean

from .samples import LEGACY, html, labelled, misread

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=400,
    suppress_health_check=list(HealthCheck),
)

TRICKY = (
    "ÃÂâ€™©ƒÐ¸РЎ√ \xa0\xad\x81\x92\0\n\u200b\u200c\u200d\u200f\u0301\u034f\ufe0f\ufffd\ufffe"
    "\ud83d\udc4d\u115f\u1161\u180e\u202fᠠaZ1/.بक्กא👩🏴\U000e0067\U000e007f¨ﬁ"
)
LINK_PARTS = ["http://a/", ' src="', '"', "](", ")", "\uf8fe", "\udbff\udffd"]
texts = st.one_of(
    st.text(st.characters(exclude_categories=())),
    st.lists(st.sampled_from([*TRICKY, *LINK_PARTS])).map("".join),
    st.text().map(misread),
)
options = st.fixed_dictionaries(
    {
        "repair": st.booleans(),
        "strip_invisible": st.booleans(),
        "normalization": st.sampled_from(["NFC", "NFKC", None]),
        "trim": st.booleans(),
    }
)
FRAGMENTS = [
    b"\xef\xbb\xbf",
    b"\xff\xfe",
    b"\x1f\x8b\x08",
    b"\x1b$B",
    b"\0",
    b"<meta charset=",
    b" ",
]
bodies = st.lists(
    st.one_of(st.binary(), st.sampled_from(FRAGMENTS), st.text().map(str.encode))
).map(b"".join)
LABELS = ["utf-8", "latin1", "utf-16", "utf-7", "gbk", "iso-2022-kr", "hz", "cp037", "idna"]
headers = st.one_of(st.none(), st.text(), st.binary(), st.sampled_from(LABELS).map(labelled))


@seeded
@given(bodies, headers, st.one_of(st.none(), st.text()))
def test_decode_accepts_anything(body, header, url):
    decoded = decode(body, header, url=url)
    assert decoded.text.encode().decode() == decoded.text
    assert decoded.encoding_used.startswith(decoded.encoding)
    assert [c.reason is None for c in decoded.candidates][-1]


@seeded
@given(st.text())
def test_honest_utf8_comes_back_exactly(text):
    assert decode(html(text).encode(), labelled("utf-8")).text == html(text)


@seeded
@given(st.sampled_from(LEGACY), st.data())
def test_honest_legacy_text_comes_back_exactly(sample, data):
    name, codec, sentence = sample
    start = data.draw(st.integers(0, len(sentence) - 1))
    words = data.draw(st.lists(st.sampled_from([*sentence.split(), "12", "Acme"]), max_size=8))
    page = html(" ".join([sentence[start:], *words]))
    assert decode(page.encode(codec), labelled(name)).text == page


def may_hold_a_link(text):
    return any(mark in text for mark in ("/", "=", "\\", "](", "url("))


@seeded
@given(texts, options)
def test_cleaning_is_idempotent_and_normalized(text, chosen):
    cleaned = clean_text(text, **chosen)
    assert clean_text(cleaned, **chosen) == cleaned
    # URLs, links and garble keep their code points.
    is_suspect = clean(cleaned, Options(**chosen)).suspect
    if chosen["normalization"] and not (may_hold_a_link(cleaned) or is_suspect):
        assert unicodedata.is_normalized(chosen["normalization"], cleaned)


@seeded
@given(texts)
@example("\x1bÂ\x80")  # what is mended once is suspect, until the control is gone
def test_cleaned_text_scans_clean(text):
    found = scan_text(clean_text(text))
    assert (found.mojibake, found.invisible) == (0, 0)


@seeded
@given(texts)
def test_replacement_characters_are_never_deleted(text):
    assert clean_text(text).count("\ufffd") >= text.count("\ufffd")


@seeded
@given(st.text(st.characters(min_codepoint=32, max_codepoint=126)), options)
def test_printable_ascii_is_only_trimmed(text, chosen):
    assert clean_text(text, **chosen) == (text.strip() if chosen["trim"] else text)


@seeded
@given(texts)
def test_each_step_alone(text):
    off = {"repair": False, "strip_invisible": False, "normalization": None, "trim": False}
    assert clean_text(text, **off) == text
    assert clean_text(text, **{**off, "trim": True}) == text.strip()
    if not may_hold_a_link(text):
        assert clean_text(text, **{**off, "repair": True}) == repair_text(text)
        normalized = unicodedata.normalize("NFC", text)
        assert clean_text(text, **{**off, "normalization": "NFC"}) == normalized


def export(exporter_class, text):
    file = io.BytesIO()
    exporter = exporter_class(file, encoding="utf-8")
    exporter.start_exporting()
    exporter.export_item({"id": "1", "text": text})
    exporter.finish_exporting()
    return file.getvalue()


@seeded
@given(texts.map(clean_text))
def test_cleaned_text_survives_every_exporter(text):
    assert json.loads(export(JsonLinesItemExporter, text))["text"] == text
    table = io.StringIO(export(CsvItemExporter, text).decode(), newline="")
    assert list(csv.reader(table))[1] == ["1", text]
    parsed = etree.fromstring(export(XmlItemExporter, text)).findtext("item/text")
    assert parsed == text.replace("\r\n", "\n").replace("\r", "\n")
