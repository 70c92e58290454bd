"""Values that are addresses, and the fields of the media pipelines."""

import json
from urllib.parse import quote

import pytest
from scrapy.pipelines.files import FilesPipeline

from scrapy_charset import clean_text

from .crawling import Spider, crawl
from .server import Reply

DECOMPOSED, UNBREAKABLE, GARBLED = "Dia\u0301rio", "Dia\xa0rio", "DiÃ¡rio"


@pytest.mark.parametrize("word", [DECOMPOSED, UNBREAKABLE, GARBLED])
@pytest.mark.parametrize(
    "address",
    [
        *("http://example.com/{} Oficial.docx", "HTTP://EXAMPLE.COM/{} Oficial.SLDPRT"),
        *("http://example.com/{} Oficial", "http://example.com/ {}", "http://example.com#{} 2"),
        *("http://example.com?q={} Oficial&x=1", "http://example.com/Smith, {}.properties"),
        *("file:///C:/My Files/{}", "//cdn.example.com/{} Oficial", "example.com/{} Oficial"),
        *("/files/{} Oficial", "/{} Oficial/2020", "/{} Oficial.docx", "./{} Oficial"),
        *("docs/{} 2020.pdf", "docs/my {}.7z", "docs/{}/", "view.php?name={} Oficial"),
        *("mailto:a@example.com?subject={} Oficial", "C:\\Files\\{} 1", "\\\\server\\share\\{}"),
        *("docs/{} Oficial/", "~/{} Oficial", "D:/{} Oficial", "example.com:8080/{} Oficial"),
        *("blob:https://example.com/{}", "/up/{}-300.jpg 300w, /up/b-600.jpg 600w"),
    ],
)
def test_an_address_is_kept(address, word):
    assert clean_text(f" {address.format(word)}\n") == address.format(word)


@pytest.mark.parametrize("name", ["Łukasz.jpg", "città", "стих", "東京/a.png"])
def test_a_garbled_address_keeps_every_byte(name):
    address = f"https://example.com/{name}".encode().decode("latin-1")
    assert clean_text(f" {address}\n") == address


def test_a_no_break_space_after_an_address_is_trimmed():
    assert clean_text("https://example.com/città\xa0") == "https://example.com/città"


@pytest.mark.parametrize(
    "name",
    [
        *("{} Oficial.docx", "{} [1] #2 50%.pdf", "l’{} – №5.pdf", "ไฟล์ {}.pdf", "a={}.txt"),
        *("my docs/{}.7z", "{} React/Node.js", "{} w/milk from Amazon.com"),
    ],
)
def test_what_may_be_a_file_name_or_words_is_only_repaired(name):
    assert clean_text(name.format(DECOMPOSED)) == name.format(DECOMPOSED)
    assert clean_text(name.format(GARBLED)) == name.format("Diário")


@pytest.mark.parametrize(
    "prose",
    [
        *("and/or {}", "1/2 cup {} 3.5", "{} / b", "/month for {}", "/\u2009{}", "<p>{}</p>"),
        *("www.example.com {} shop", "12/05/2020 {} Inc.", "Men/Women {} by J.Crew"),
        *("See {} at http://example.com/a.pdf", "http://example.com/a\n{}"),
        *("{} 0.5l", "A/C {} 1.6L", "USB/Typ-C {} 2.4A", "{}\u2009by Amazon.com"),
    ],
)
def test_prose_with_a_slash_is_cleaned(prose):
    expected = prose.format("Diário").replace("\u2009", " ")
    assert [clean_text(prose.format(word)) for word in (DECOMPOSED, GARBLED)] == [expected] * 2


def test_a_sentence_that_starts_with_a_url_is_repaired():
    assert clean_text(f"https://example.com/a {GARBLED}, hoje!").endswith(" Diário, hoje!")


@pytest.mark.parametrize("word", [DECOMPOSED, UNBREAKABLE, GARBLED, "9.41\u202fAM", "Å\x81ukasz"])
@pytest.mark.parametrize(
    "markup",
    [
        *('<img src="{}.png">', "<a href='{} 1'>a</a>", "<img src={}.png alt=a>"),
        *('<img data-srcset="{}.png 1x, b.png 2x">', '<div data-image="/up/l\'{}.png">'),
        *("![a](up/{}.png)", '[a]({} "title")', "[a](<{} 1.pdf>)", "background: url({}.png)"),
        *('<img srcset="a.png 1x,\n\t{}.png 2x">', "[1]: https://example.com/{}", "url( /{} )"),
        *("<https://example.com/{}>", '[\n\t"https://example.com/{}"]'),
        '{{"body": "\uf8fe ![a]({}.png)"}}',
        *('{{"image": "https:\\/\\/example.com\\/{}"}}', '{{"a": "<img src=\\"{}.png\\">"}}'),
    ],
)
def test_a_link_inside_a_value_is_kept(markup, word):
    link = markup.format(word)
    assert clean_text(f"{link} 5\xa0kg, {DECOMPOSED} {link}") == f"{link} 5 kg, Diário {link}"


def test_other_attributes_are_cleaned():
    template = '<img alt="{0}" title=\'{0} 1/2\'> f("{0}") ({0}) \uf8fe <a href="\xa0">'
    for word in (DECOMPOSED, GARBLED):
        assert clean_text(template.format(word)) == template.format("Diário")


@pytest.mark.parametrize(
    "template",
    ['transaction="{}"', '{{"text": "https://example.com/a {} hoje"}}'],
)
def test_what_only_looks_like_a_link_is_cleaned(template):
    assert clean_text(template.format(GARBLED)) == template.format("Diário")


def test_a_link_is_repaired_with_the_text_around_it():
    right = '<a href="/up/Diário.pdf">Leia o Diário de hoje</a>'
    assert clean_text(right.encode().decode("cp1252")) == right


def test_normalizing_puts_no_accent_on_an_escape():
    value = json.dumps({"note": "e\u0301\n\u0301\x1a\u0301"}, ensure_ascii=False)
    assert json.loads(clean_text(value)) == {"note": "é\n\u0301\x1a\u0301"}


class Manuals(FilesPipeline):
    FILES_URLS_FIELD = "manuals"


class Sheets(FilesPipeline):
    pass


class Linking(Spider):
    def parse(self, response):
        fields = ("file_urls", "manuals", "sheets", "image_urls", "other")
        yield {field: [f"{response.url}{field} {GARBLED}, 1"] for field in fields}


def test_the_fields_of_media_pipelines_are_never_altered(server, tmp_path):
    names = [f"{field} {GARBLED}, 1" for field in ("file_urls", "manuals", "sheets")]
    server.serve({quote(name, safe=","): Reply(b"%PDF") for name in names})
    settings = {
        "ITEM_PIPELINES": {FilesPipeline: 1, Manuals: 2, Sheets: 3},
        "FILES_STORE": str(tmp_path),
        "SHEETS_FILES_URLS_FIELD": "sheets",
        "CHARSET_FIELD_STEPS": {"file_urls": {"repair": True}},
    }
    (item,) = crawl(Linking, settings, urls=[f"{server.url}/"]).items
    assert [file.read_bytes() for file in tmp_path.glob("full/*")] == [b"%PDF"] * 3
    assert (GARBLED in item["image_urls"][0], GARBLED in item["other"][0]) == (True, False)
