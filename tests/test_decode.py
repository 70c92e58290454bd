import codecs
import dataclasses
import gzip
import random

import httpx
import pytest
import yarl

from scrapy_charset import decode
from scrapy_charset.decoding.resolve import resolve

from .samples import (
    CHINESE,
    CZECH,
    FRENCH,
    GERMAN,
    JAPANESE,
    KOREAN,
    LEGACY,
    PNG,
    RUSSIAN,
    html,
    labelled,
)

LATIN1 = labelled("ISO-8859-1")
UTF8 = labelled("utf-8")
each_legacy = pytest.mark.parametrize(("name", "codec", "text"), LEGACY, ids=[r[0] for r in LEGACY])


def read(body, content_type="text/html", **options):
    decoded = decode(body, content_type, **options)
    return decoded.text, decoded.encoding_used


@each_legacy
def test_honest_labels_hold(name, codec, text):
    stale = "iso-8859-2" if name == "windows-1252" else "iso-8859-1"
    for header, meta in [(name, name), (name, None), (None, name), (name, stale), (name, "utf-8")]:
        page = html(text, meta)
        assert read(page.encode(codec), labelled(header)) == (page, name)


@each_legacy
def test_true_meta_overrides_a_false_header(name, codec, text):
    page = html(text, name)
    for header in [UTF8] if name == "windows-1252" else [UTF8, LATIN1]:
        assert read(page.encode(codec), header) == (page, f"{name} (meta override)")


@each_legacy
def test_detection_when_no_label_holds(name, codec, text):
    page = html(text)
    for header in ["text/html", UTF8] + [LATIN1] * (name != "windows-1252"):
        decoded = decode(page.encode(codec), header)
        assert (decoded.text, decoded.source) == (page, "detected")


@each_legacy
def test_utf8_beats_legacy_labels(name, codec, text):
    assert read(html(text, name).encode(), labelled(name))[1] == "utf-8 (detected)"
    assert read(html(text, "utf-8").encode(), LATIN1)[1] == "utf-8 (meta override)"
    assert read(html(text, name).encode(), UTF8) == (html(text, name), "utf-8")


@pytest.mark.parametrize(
    "text",
    [
        "£71",
        "……",
        "NESTLÉ™",
        "Spaß“",
        "¤¤¤¤¤¤ Welcome ¤¤¤¤¤¤ ¯¯¯¯¯¯¯¯ »»» §§§",
        "5 m³, ½ l, 20 °C, ±2 mm, Ø 12",
        "Það þýðir að við förum á miðvikudaginn",
        "Español Français Português Türkçe Íslenska Norsk bokmål",
        "crème brûlée, jalapeño, smørrebrød, Gemüse",
    ],
)
@pytest.mark.parametrize("meta", [None, "iso-8859-2"])
def test_unusual_latin1_keeps_its_label(text, meta):
    page = html(text, meta)
    assert read(page.encode("cp1252"), LATIN1) == (page, "windows-1252")


@pytest.mark.parametrize(
    ("text", "codec"), [("VÝŠKA", "cp1250"), ("Ні", "cp1251"), ("模式", "gbk"), ("так", "cp866")]
)
def test_legacy_word_that_is_valid_utf8_by_chance(text, codec):
    body = html(text).encode(codec)
    assert body.decode() != html(text)
    assert decode(body, labelled(codec)).text == html(text)


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [(KOREAN, "euc-kr", "gbk"), (RUSSIAN.lower(), "koi8-r", "windows-1251")],
)
def test_two_labels_that_both_spell_words(text, true, false):
    assert read(html(text, true).encode(true), labelled(false))[1] == f"{true} (meta override)"
    assert read(html(text, false).encode(true), labelled(true))[1] == true


@pytest.mark.parametrize("text", ["……", "£71", "“Sale” – ends soon…", "© Acme™"])
def test_punctuation_alone_is_western(text):
    assert read(html(text).encode("cp1252")) == (html(text), "windows-1252 (detected)")


def test_hints_settle_a_close_call():
    text = "Označi vse, mogoče končano"
    for page, url in [(html(text, lang="sl"), None), (html(text), "http://example.si/")]:
        assert decode(page.encode("cp1250"), LATIN1, url=url).text == page
    assert "£71" in decode(html("£71").encode("cp1252"), LATIN1, url="http://example.pl/").text


def test_evidence_late_in_the_page_is_found():
    page = html("<script>" + "var a = 1;\n" * 50_000 + "</script>" + RUSSIAN)
    assert read(page.encode("cp1251")) == (page, "windows-1251 (detected)")


def test_ascii_keeps_its_label():
    assert read(b"<p>plain</p>", labelled("koi8-r"))[1] == "koi8-r"
    assert read(b"<p>plain</p>")[1] == "utf-8 (detected)"


@pytest.mark.parametrize(
    ("content_type", "codec", "name"),
    [
        ('text/html; charset="windows-1251"', "cp1251", "windows-1251"),
        ("text/html; Charset = 'KOI8-R' ", "koi8-r", "koi8-r"),
        ("text/html;charset=win-1251", "cp1251", "windows-1251"),
        ("text/html; charset=cp-1251; x=y", "cp1251", "windows-1251"),
        ("text/html charset: windows1251", "cp1251", "windows-1251"),
        ("text/html; charset=utf8mb4", "utf-8", "utf-8"),
        ("text/html; charset=utf-8-sig", "utf-8", "utf-8"),
        ("text/html; charset=koi8-r, text/javascript", "koi8-r", "koi8-r"),
        ("text/html; charset=koi8-r, text/html; charset=utf-8", "koi8-r", "koi8-r"),
        ('text/html; name="charset=koi8-r"; charset=cp1251', "cp1251", "windows-1251"),
        (b"text/html; charset=cp855", "cp855", "cp855"),
    ],
)
def test_header_spellings(content_type, codec, name):
    assert read(html(RUSSIAN).encode(codec), content_type) == (html(RUSSIAN), name)


@pytest.mark.parametrize(
    "label",
    [
        "base64",
        "idna",
        "rot13",
        "punycode",
        "unicode_escape",
        "undefined",
        "ISO-88590-1",
        "\0",
        "é",
        "unicode",
        "utf-16",
        "utf-32",
        "iso-2022-kr",
        "hz-gb-2312",
        "x" * 5000,
    ],
)
def test_useless_labels_are_passed_over(label):
    assert read(html(CHINESE).encode(), labelled(label)) == (html(CHINESE), "utf-8 (detected)")
    assert decode(b"<p>Open daily</p>", labelled(label)).text == "<p>Open daily</p>"


@pytest.mark.parametrize(
    ("label", "text"), [("cp437", GERMAN), ("cp850", GERMAN), ("iso-2022-kr", KOREAN)]
)
def test_labels_outside_whatwg(label, text):
    assert read(html(text).encode(label), labelled(label)) == (html(text), label)
    assert read(html(text, label).encode(label)) == (html(text, label), label)


def test_labels_mean_what_they_do_in_a_browser():
    assert read(b"\x80 5 \x81", LATIN1) == ("€ 5 \x81", "windows-1252")
    assert read("喆 商店".encode("gbk"), labelled("gb2312")) == ("喆 商店", "gbk")
    body = JAPANESE.encode("euc_jp") + b"\xad\xa2\xad\xd1"
    assert read(body, labelled("euc-jp")) == (JAPANESE + "②㎝", "euc-jp")


@pytest.mark.parametrize(
    "head",
    [
        '<!-- <meta charset="koi8-r"> --><meta charset="windows-1251">',
        '<meta httpequiv="ContentType" content="text/html; charset=windows-1251">',
        '<meta content="text/html; charset=win-1251" http-equiv="Content-Type">',
        "</head><body>" + "<p>filler</p>" * 500 + '<META CHARSET="windows-1251">',
        '<script>s = "<meta charset=koi8-r>"</script></head><body>'
        + " " * 2000
        + "<meta charset=cp1251>",
    ],
    ids=["comment", "malformed", "misspelt", "late", "script"],
)
def test_odd_meta_tags(head):
    page = f"<html><head>{head}<p>Да</p>"
    assert read(page.encode("cp1251")) == (page, "windows-1251")


def test_meta_that_claims_utf16_means_utf8():
    assert read(html("Open", "unicode").encode()) == (html("Open", "unicode"), "utf-8")


@pytest.mark.parametrize("content_type", ["application/json", "text/html", "text/plain", None])
def test_meta_quoted_in_json_is_not_a_label(content_type):
    text = f'{{"html": "<meta charset=koi8-r>{RUSSIAN}"}}'
    assert read(text.encode(), content_type) == (text, "utf-8")
    assert read(text.encode("cp1251"), content_type) == (text, "windows-1251 (detected)")


def test_xml_declaration_and_default():
    feed = f'\n<?xml version="1.0" encoding="koi8-r"?><a>{RUSSIAN}</a>'
    assert read(feed.encode("koi8-r"), "text/xml") == (feed, "koi8-r")
    assert read("<a>é</a>".encode(), "application/rss+xml") == ("<a>é</a>", "utf-8")


@pytest.mark.parametrize("name", ["utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be"])
@pytest.mark.parametrize("marks", [1, 2])
def test_bom_beats_the_header_and_is_stripped(name, marks):
    body = ("\ufeff" * marks + html(GERMAN)).encode(name)
    assert read(body, labelled("windows-1251")) == (html(GERMAN), name)


@pytest.mark.parametrize("bom", [codecs.BOM_UTF8, codecs.BOM_UTF16_LE])
def test_false_bom(bom):
    decoded = decode(bom + html(RUSSIAN).encode("cp1251"), labelled("windows-1251"))
    assert (decoded.text, decoded.problems) == (html(RUSSIAN), ("false-bom",))


@pytest.mark.parametrize("name", ["utf-16le", "utf-16be", "utf-32le", "utf-32be"])
@pytest.mark.parametrize("text", ["id,city\n1,Gent\n", html(JAPANESE), RUSSIAN])
def test_wide_encodings_without_a_bom(name, text):
    assert read(text.encode(name), "text/csv") == (text, f"{name} (detected)")
    assert read(text.encode(name), UTF8) == (text, f"{name} (detected)")
    assert read(text.encode(name), labelled(name[:6])) == (text, name)


@pytest.mark.parametrize(
    ("codec", "text"), [("cp850", GERMAN * 2), ("mac_roman", FRENCH), ("cp852", CZECH)]
)
def test_undeclared_dos_and_mac(codec, text):
    assert decode(html(text).encode(codec)).text == html(text)


@pytest.mark.parametrize("text", ["नमस्ते दुनिया", "ផ្ទះថ្មី" * 50, "ሰላምለዓለም" * 50, "กาน้ำใบใหม่"])
def test_labelled_utf16_in_any_script(text):
    assert read(text.encode("utf-16le"), labelled("utf-16le")) == (text, "utf-16le")
    assert read(("\ufeff" + text).encode("utf-16be")) == (text, "utf-16be")


def test_chosen_label_holds_for_a_language_we_do_not_know():
    page = html("Dogry e-poçta ýazyň, täze çäýnegi üçin žurnaly açyň")
    assert read(page.encode("iso8859-2"), labelled("iso-8859-2")) == (page, "iso-8859-2")


def test_box_drawing_keeps_its_label():
    art = "╔══════╗\n║ INFO ║\n╚══════╝\n░░░▒▒▒▓▓▓███"
    assert read(art.encode("cp437"), labelled("cp437", "text/plain")) == (art, "cp437")


def test_iso_2022_jp():
    body = html(JAPANESE).encode("iso2022_jp")
    assert read(body, labelled("ISO-2022-JP")) == (html(JAPANESE), "iso-2022-jp")
    for header in ("text/html", UTF8, LATIN1):
        assert read(body, header) == (html(JAPANESE), "iso-2022-jp (detected)")
    assert read(b"\x1b[31mred\x1b(B", UTF8) == ("\x1b[31mred\x1b(B", "utf-8")


def test_stray_nul_is_still_text():
    page = html("a\0b " + GERMAN)
    assert read(page.encode(), UTF8) == (page, "utf-8")


class TestTwoEncodings:
    @pytest.mark.parametrize("main", [FRENCH, RUSSIAN, JAPANESE])
    @pytest.mark.parametrize("footer", ["© Société Témoin", "café", "„Spaß“", "24,99\xa0€"])
    def test_utf8_with_a_western_footer(self, main, footer):
        body = html(main).encode() + footer.encode("cp1252") + b"<hr>"
        expected = html(main) + footer + "<hr>"
        assert read(body, UTF8) == (expected, "utf-8 (mixed with windows-1252)")

    @each_legacy
    def test_legacy_with_a_utf8_comment(self, name, codec, text):
        page, comment = html(text * 4), f"<!-- {text} -->"
        body = comment.encode() + page.encode(codec)
        assert read(body, labelled(name)) == (comment + page, f"{name} (mixed with utf-8)")

    @pytest.mark.parametrize(
        ("text", "name", "lang"),
        [(RUSSIAN, "windows-1251", "ru"), (CHINESE, "gbk", "zh"), (JAPANESE, "shift_jis", "ja")],
    )
    def test_a_label_or_hint_names_the_second(self, text, name, lang):
        for page in (html(text * 3, lang=lang), html(text * 3, name)):
            body = page.encode() + text[:5].encode(name)
            assert read(body, UTF8) == (page + text[:5], f"utf-8 (mixed with {name})")

    @pytest.mark.parametrize("text", [GERMAN, RUSSIAN, JAPANESE, CZECH, "Größe 👍"])
    @pytest.mark.parametrize("rest", ["...</p>", "…</p>", ""])
    @pytest.mark.parametrize("header", [UTF8, "text/html"])
    def test_cut_character_costs_one_replacement(self, text, rest, header):
        for end in (i for i, char in enumerate(text, 1) if not char.isascii()):
            decoded = decode((html(text) + text[:end]).encode()[:-1] + rest.encode(), header)
            assert decoded.text == html(text) + text[: end - 1] + "\ufffd" + rest
            assert decoded.mixed_with is None
            assert ("truncated" in decoded.problems) == (not rest)

    def test_a_short_page_without_a_label_may_be_cut(self):
        assert decode("да да".encode()[:-1]).text == "да д\ufffd"

    def test_legacy_letter_is_no_cut_on_a_legacy_page(self):
        page, footer = html("Šajā lapā vērtībā ir kļūda, pēdējā"), "<p>Sākumlapā</p>"
        assert read(page.encode("cp1257") + footer.encode(), labelled("cp1257"))[0] == page + footer

    def test_mixed_and_cut(self):
        body = html(FRENCH).encode() + b"<p>Soci\xe9t\xe9</p><p>d\xc3...</p>"
        text, used = read(body, UTF8)
        assert text.endswith("<p>Société</p><p>d\ufffd...</p>")
        assert used == "utf-8 (mixed with windows-1252, replacement chars)"


@pytest.mark.parametrize(
    ("name", "text"),
    [("utf-8", RUSSIAN), ("shift_jis", JAPANESE), ("gbk", CHINESE), ("euc-kr", KOREAN)],
)
def test_a_few_bad_bytes_keep_the_encoding(name, text):
    part = f"<p>{text}</p>"
    body = part.encode(name) * 2 + text[:3].encode(name) + b"\xff" + part.encode(name)
    expected = part * 2 + text[:3] + "\ufffd" + part
    assert read(body, labelled(name)) == (expected, f"{name} (replacement chars)")
    assert read(body) == (expected, f"{name} (detected, replacement chars)")


def test_long_run_of_utf8_that_ends_badly():
    """Found by fuzzing: a pattern that could match this in 2**200 ways never returned."""
    decoded = decode(("茶" * 200).encode() + b"\xff" + ("茶" * 200).encode(), labelled("gbk"))
    assert decoded.text == "茶" * 200 + "\ufffd" + "茶" * 200


def test_replacement_character_in_the_page_is_not_our_loss():
    assert read("Caf\ufffd".encode(), UTF8) == ("Caf\ufffd", "utf-8")


def test_binary_is_flagged_and_not_guessed_at():
    decoded = decode(PNG, "text/html")
    assert decoded.encoding_used == "utf-8 (fallback, replacement chars)"
    assert "binary" in decoded.problems


def test_fallback_when_nothing_fits():
    noise = bytes(random.Random(0).choices(range(0x20, 0x100), k=5000))
    assert read(noise, UTF8) == (
        noise.decode(errors="replace"),
        "utf-8 (fallback, replacement chars)",
    )


def test_unannounced_gzip():
    packed = gzip.compress(html(GERMAN * 200).encode())
    decoded = decode(packed, UTF8)
    assert (decoded.text, decoded.problems) == (html(GERMAN * 200), ("gzip",))
    assert "truncated" in decode(packed[:-12], UTF8).problems
    assert decode(packed + b"\n", UTF8).text == html(GERMAN * 200)


def test_forced_encoding():
    assert read(RUSSIAN.encode("koi8-r"), UTF8, encoding="KOI8-R") == (RUSSIAN, "koi8-r (forced)")
    with pytest.raises(LookupError, match="klingon"):
        decode(b"", encoding="klingon")


def test_decoded_is_immutable_and_says_why():
    decoded = decode(html(FRENCH, "latin1").encode("cp1252"), UTF8)
    lost, *_, won = decoded.candidates
    assert (lost.encoding, lost.source) == ("utf-8", "header")
    assert "not UTF-8" in lost.reason
    assert (won.encoding, won.source, won.reason) == ("windows-1252", "meta", None)
    with pytest.raises(dataclasses.FrozenInstanceError):
        decoded.text = ""


@pytest.mark.parametrize(("name", "codec", "text"), LEGACY[::4])
@pytest.mark.parametrize("header", [None, UTF8, LATIN1])
def test_every_prefix_of_a_page(name, codec, text, header):
    page = f'<?xml version="1.0"?><!-- a --><script>"<meta"</script>{html(text[:12], name)}<meta x>'
    for body in (page.encode(codec), page.encode(), page.encode("utf-16")):
        for end in range(len(body) + 1):
            decoded = decode(body[:end], header)
            if body[:end].isascii():
                assert decoded.text == body[:end].decode()


def test_the_ranking_is_shown():
    decoded = decode(html("Příliš žluťoučký").encode("cp1250"), LATIN1)
    *lost, won = decoded.candidates
    assert (won.margin, lost[0].encoding, lost[0].source) == (0, "windows-1252", "header")
    assert all(
        candidate.margin > 0 and "against windows-1250" in candidate.reason for candidate in lost
    )
    assert decode(b"<p>\xe8</p>").confidence < 0.9 < decoded.confidence


def test_url_objects():
    body = html("Označi vse").encode("cp1250")
    for url in (httpx.URL("http://example.si/"), yarl.URL("http://example.si/")):
        assert decode(body, url=url) == decode(body, url=str(url))


@pytest.mark.parametrize("body", [RUSSIAN.encode("cp1251"), html(GERMAN).encode("utf-16-le")])
def test_no_detector_guesses_nothing(body):
    assert resolve(body, "text/html", detector="none").source == "fallback"
    assert resolve(FRENCH.encode() + b" Soci\xe9t\xe9 ", UTF8, detector="none").mixed_with is None


def test_gzip_in_many_members_or_with_a_wrong_checksum():
    named = (
        b"\x1f\x8b\x08\x08"
        + bytes(6)
        + b"name\0"
        + gzip.compress("thé ".encode())[10:-8]
        + bytes(8)
    )
    assert decode(named * 3000, UTF8).text == "thé " * 3000


def test_emoji_in_cesu8_are_read():
    halves = "\ud83d\ude00".encode(errors="surrogatepass")
    decoded = decode("<p>Très bien ".encode() + halves * 3 + b"</p>", UTF8)
    assert (decoded.text, decoded.encoding) == ("<p>Très bien 😀😀😀</p>", "utf-8")
    assert decoded.problems == ("cesu-8",)


@pytest.mark.parametrize(
    ("label", "first", "last"), [("shift_jis", 0x889F, 0x9872), ("gbk", 0xB0A1, 0xD7F9)]
)
def test_a_long_valid_page_is_not_called_mixed(label, first, last):
    letters = [code.to_bytes(2, "big").decode(label, "ignore") for code in range(first, last)]
    letters, chance = [letter for letter in letters if letter >= "一"], random.Random(0)
    page = "".join(f"<td>{''.join(chance.choices(letters, k=3))}</td>" for _ in range(5000))
    assert read(page.encode(label), labelled(label)) == (page, label)


def test_a_verdict_that_was_not_ranked_is_never_certain():
    assert 0.9 < decode(html(GERMAN).encode("cp1252"), LATIN1).confidence < 1
    assert 0.9 < decode(html(JAPANESE * 3).encode("cp932"), "text/html").confidence < 1


@pytest.mark.parametrize("visible", ["Shop", "Café"])
def test_utf8_in_a_script_does_not_change_how_forms_are_sent(visible):
    script, rest = "<script>/* © Jörn */</script>", f"<p>{visible}</p>"
    decoded = decode(script.encode() + rest.encode("cp1252"), labelled("iso-8859-1"))
    assert (decoded.text, decoded.encoding) == (script + rest, "windows-1252")


@pytest.mark.parametrize("before", [0, 150, 450, 1200])
def test_text_is_found_among_many_rows_of_signs(before):
    rows = [f"<tr><td>{n},90 €<td>{n}°C<td>§{n}" for n in range(1200)]
    text = "".join([*rows[:before], f"<p>{CZECH}</p>", *rows[before:]])
    assert decode(text.encode("cp1250")).text == text
