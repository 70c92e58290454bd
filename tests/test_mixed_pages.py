"""Pages in two encodings. By chance, much legacy text is valid UTF-8."""

import random

import pytest

from scrapy_charset import decode
from scrapy_charset.decoding import priors

from .samples import CHINESE, CZECH, FRENCH, KOREAN, LEGACY, RUSSIAN, THAI, html, labelled

OTHER_SCRIPTS = [row for row in LEGACY if min(row[2].replace(" ", "")[:5]) > "\u0370"]
each_script = pytest.mark.parametrize(("name", "codec", "text"), OTHER_SCRIPTS)


def lines_of(text, count):
    """Stretches of a sentence, numbered so that no two words are alike."""
    chance = random.Random(0)
    starts = [at for at in range(len(text) - 6) if " " not in text or text[at - 1] in " ."]
    stretches = (text[chance.choice([0, *starts]) :].split() for _ in range(count))
    return "".join(
        f"<p>{' '.join(f'{word}({number})' for word in words)}</p>\n"
        for number, words in enumerate(stretches)
    )


def page_of(legacy, codec, island):
    """The legacy text stands on both sides of the UTF-8."""
    head, tail = html(f"{legacy}<p>\0</p>{legacy}").split("\0")
    return in_turn([head, island, tail], codec), head + island + tail


def in_turn(cells, codec):
    return b"".join(cell.encode("utf-8" if n % 2 else codec) for n, cell in enumerate(cells))


@each_script
def test_an_island_leaves_the_legacy_text_as_it_is(name, codec, text):
    body, right = page_of(lines_of(text, 1000), codec, text)
    decoded = decode(body, labelled(name))
    assert decoded.text.splitlines() == right.splitlines()
    assert decoded.encoding_used == f"{name} (mixed with utf-8)"


@each_script
def test_so_it_does_when_the_work_is_spent(name, codec, text, monkeypatch):
    monkeypatch.setattr(priors, "STEPS", 0)
    legacy = lines_of(text, 1000)
    body, _ = page_of(legacy, codec, f"{'<br>' * 3000}{text}{'<br>' * 3000}")
    assert decode(body, labelled(name)).text.count(legacy) == 2


@pytest.mark.parametrize(("codec", "word"), [("cp866", "сво"), ("cp874", "ลบ"), ("gbk", "时")])
def test_an_island_is_found_after_many_words_that_are_valid_by_chance(codec, word):
    text = next(text for _, written, text in LEGACY if written == codec)
    assert word.encode(codec).decode() != word
    body, _ = page_of(f"<p>{text} {word}</p>" * 100, codec, f"<b>{text}</b>")
    assert f"<b>{text}</b>" in decode(body, labelled(codec)).text


COMMENT = "<!-- © Café Müller -->"


@pytest.mark.parametrize(
    ("codec", "text"),
    [
        ("cp1257", "Serbų kalba, raidės „Z“ ir „Ž“ sukeistos"),
        ("cp1252", "Das große »ß« für Wörter"),
        ("iso-8859-5", "уровень усиления альбома в дБ</p><p>ТБ"),
        ("cp1251", "Місто та провінція</p><p>РУЇГІ"),
        ("euc-jp", "本日の取引結果は次のとおりです。</p><p>損</p><p>益"),
        ("gbk", "本周的获奖名单如下。</p><p>叶小英"),
    ],
)
def test_utf8_elsewhere_does_not_change_a_word_that_is_valid_by_chance(codec, text):
    head, tail = f"{COMMENT}<p>{text}", f"</p>{COMMENT}"
    body = COMMENT.encode() + f"<p>{text}".encode(codec) + tail.encode()
    assert decode(body, labelled(codec)).text == head + tail


@pytest.mark.parametrize(
    ("name", "visible", "script"),
    [
        ("euc-kr", "<a>창 닫기</a>", KOREAN),
        ("windows-1251", "<b>Москвы</b> в <b>«Её»</b>", RUSSIAN),
    ],
)
def test_a_large_script_does_not_name_the_page(name, visible, script):
    script = f"<script>show('{script * 20}')</script>"
    decoded = decode(visible.encode(name) + script.encode(), labelled(name))
    assert (decoded.text, decoded.encoding) == (visible + script, name)


def test_legacy_text_elsewhere_does_not_change_valid_utf8():
    text = f"<p>{THAI * 5}</p><p>\u0e3a</p><p>{THAI}</p>"
    decoded = decode(text.encode() + THAI.encode("cp874"), labelled("utf-8"))
    assert decoded.text == text + THAI


@pytest.mark.parametrize("codec", ["euc-kr", "euc-jp", "gbk", "big5"])
def test_an_honest_table_of_single_characters_stays(codec):
    codes = [bytes([lead, trail]) for lead in range(0xB0, 0xC6) for trail in range(0xA1, 0xFF)]
    for seed in range(30):
        body = b"".join(b"<td>%s</td>" % code for code in random.Random(seed).sample(codes, 20))
        assert decode(body, labelled(codec)).text == body.decode(codec)


@pytest.mark.parametrize(
    ("label", "legacy", "utf8"),
    [
        ("windows-1251", "<a>Ні</a><a>Так</a>", "Ви впевнені, що хочете видалити цей запис?"),
        ("windows-1252", "<h1>NESCAFÉ®</h1><p>Qualité</p>", FRENCH * 2),
        ("windows-1250", "<a>SPÄŤ</a><a>Ďalej</a>", CZECH * 2),
        ("gbk", "<th>目前</th><th>名称</th>", CHINESE * 2),
        ("cp874", "<th>สถานะ</th><th>อ.</th>", THAI * 3),
    ],
)
def test_the_label_protects_its_words_on_a_page_that_is_mainly_utf8(label, legacy, utf8):
    decoded = decode(legacy.encode(label) + utf8.encode(), labelled(label))
    assert (decoded.text, decoded.encoding) == (legacy + utf8, "utf-8")


def test_a_utf8_label_protects_its_words_on_a_page_that_is_mainly_legacy():
    legacy = "<p>Informações não disponíveis à população, atenção às condições de utilização</p>"
    cells = [legacy, "<td>São Paulo</td>", "<td>Japão</td>", "<td>Mônaco</td>"]
    assert decode(in_turn(cells, "cp1252"), labelled("utf-8")).text == "".join(cells)


def test_latin_cells_in_turn():
    cells = ["<td>Mėnuo</td>", "<td>Rugpjūtis</td>", "<td>Žiūrėti</td>", "<td>Šiandien</td>"]
    assert decode(in_turn(cells, "cp1257"), labelled("cp1257")).text == "".join(cells)


@pytest.mark.parametrize("delimiter", ",;|:\t")
def test_columns_in_two_encodings(delimiter):
    cells = ["город?страна\n", "Минск", "?Беларусь\n", "Новосибирск", "?Россия\n"]
    cells = [cell.replace("?", delimiter) for cell in cells]
    assert decode(in_turn(cells, "cp1251"), labelled("cp1251", "text/csv")).text == "".join(cells)


def test_everyday_characters_on_their_own_overturn_a_wrong_label():
    text = "".join(f"<td>{word}</td>" for word in [*"日一二三四五六男女", "柬埔寨"])
    assert decode(text.encode("gbk"), labelled("euc-kr")).text == text


UNITS = [
    ("gbk", "元"),
    ("gbk", "台"),
    ("cp949", "호"),
    ("euc_jp", "年"),
    ("cp874", "ลบ"),
    ("cp1251", "Ні"),
]


def table_of(unit, rows):
    return "".join(f"<tr><td>AB-{row}</td><td>{row} {unit}</td></tr>\n" for row in range(rows))


@pytest.mark.parametrize("rows", [30, 400, 2500])
@pytest.mark.parametrize(("codec", "unit"), UNITS)
@pytest.mark.parametrize("has_advert", [False, True])
def test_a_unit_in_every_row_is_one_piece_of_evidence(codec, unit, rows, has_advert):
    assert unit.encode(codec).decode() != unit
    prose = next(text for _, written, text in LEGACY if written == codec)
    cells = [f"<h1>{prose * 2}</h1>{table_of(unit, rows)}", f"<p>{prose * has_advert}</p>"]
    decoded = decode(in_turn(cells, codec), labelled(codec))
    assert decoded.text.splitlines() == "".join(cells).splitlines()
    assert (decoded.source, bool(decoded.mixed_with)) == ("header", has_advert)


@pytest.mark.parametrize(("codec", "unit"), UNITS)
def test_so_is_a_unit_in_a_list(codec, unit):
    prose = next(text for _, written, text in LEGACY if written == codec)
    sizes = " ".join(f"A{number}{unit}" for number in range(20))
    cells = [f"<h1>{prose * 4}</h1>", f"<p>{prose}</p>", f"<p>{prose}</p><p>{sizes}</p>"]
    assert decode(in_turn(cells, codec), labelled(codec)).text == "".join(cells)


def test_a_huge_honest_table_is_not_called_mixed():
    text = f"<h1>{CHINESE * 3}</h1>{table_of('元', 40_000)}"
    decoded = decode(text.encode("gbk"), labelled("gbk"))
    assert (decoded.text == text, decoded.encoding_used) == (True, "gbk")


@pytest.mark.parametrize(
    ("label", "before", "utf8", "after"),
    [
        ("gbk", "<h1>商品列表</h1><p>", CHINESE, " 25元</p>"),
        ("euc-kr", "<h1>상품 목록</h1><p>", KOREAN, "</p><a>홈</a>"),
        ("cp1257", "<a>Sākums</a><p>", "Šī prece ir ļoti ērta un izturīga", "</p><a>Drukā</a>"),
    ],
)
def test_a_legacy_template_keeps_its_short_words(label, before, utf8, after):
    cells = [before, f"{utf8} " * 8, after]
    assert decode(in_turn(cells, label), labelled(label)).text == "".join(cells)


@pytest.mark.parametrize(
    ("codec", "legacy", "after"),
    [("cp1251", RUSSIAN, " в наличии</p>"), ("koi8-r", RUSSIAN, " и ещё</p>")],
)
def test_a_utf8_template_keeps_its_short_words(codec, legacy, after):
    cells = ["", "<h1>Каталог товаров</h1><p>", legacy, after]
    assert decode(in_turn(cells, codec), labelled("utf-8")).text == "".join(cells)


@each_script
@pytest.mark.parametrize("says_utf8", [False, True])
def test_rows_in_turn_are_read_when_the_work_is_spent(name, codec, text, says_utf8, monkeypatch):
    monkeypatch.setattr(priors, "STEPS", -10_000)
    monkeypatch.setattr(priors, "CONTESTS", 0)
    word = max(text.split(), key=len)
    cells = [f"{word}\n", f"{text}\n" * 8] * 50
    label = "utf-8" if says_utf8 else name
    assert decode(in_turn(cells, codec), labelled(label, "text/csv")).text == "".join(cells)


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("euc-kr", "로그인 후 Popup창 닫기를 눌러 주세요"),
        ("euc-kr", "글꼴</p><p>Arial체"),
        ("gbk", "双氯芬酸钠栓 50mg*6枚 包邮"),
        ("gbk", "本品用量如下：5mg每kg"),
        ("euc-kr", "관리자 권한으로 cmd창open"),
        ("euc-jp", "熟成に使う木材</p><p>Bourbon樽"),
        ("cp874", "ราคา หญิง รง. อบ ยก ยง สง รบ"),
    ],
)
def test_an_honest_page_of_words_that_are_valid_by_chance(label, text):
    decoded = decode(html(text).encode(label), labelled(label))
    assert (decoded.text, decoded.problems) == (html(text), ())


@pytest.mark.parametrize("label", ["euc-kr", "gbk"])
def test_an_accent_inside_a_word_shows_utf8(label):
    cells = [f"<p>{KOREAN if label == 'euc-kr' else CHINESE}</p>", "<p>Café Müller</p>"]
    assert decode(in_turn(cells, label), labelled(label)).text == "".join(cells)


def test_a_short_word_follows_the_legacy_sentence_that_it_stands_in():
    cells = ["", f"<p>{KOREAN}</p>", "<p>이것은 우리의 첫 번째 가게입니다</p>"]
    assert decode(in_turn(cells, "euc-kr"), labelled("utf-8")).text == "".join(cells)


def test_short_words_keep_the_label_when_the_work_is_spent(monkeypatch):
    monkeypatch.setattr(priors, "STEPS", -10_000)
    cells = ["<p>최대 창 내용 너비 Popup창</p>\n" * 20, "<p>무료 배송 이벤트</p>\n"] * 20
    assert decode(in_turn(cells, "euc-kr"), labelled("euc-kr")).text == "".join(cells)


@pytest.mark.parametrize("sign", ["10 Ω", "Φ 20", "λ"])
def test_a_utf8_page_keeps_a_sign_after_legacy_text(sign):
    cells = ["", f"<p>{CHINESE}</p>", "<p>版权所有</p>", f"<p>{sign}</p>"]
    assert decode(in_turn(cells, "gbk"), labelled("utf-8")).text == "".join(cells)


def test_a_cut_is_seen_under_a_legacy_label():
    start = "<p>Größe ändern für Männer</p>"
    teaser = decode(start.encode() + b"<p>Es k\xc3...</p><p>\xa9 2024</p>", labelled("latin1"))
    assert teaser.text == f"{start}<p>Es k\ufffd...</p><p>© 2024</p>"
    assert "truncated" in decode(start.encode() + b"<p>Es k\xc3", labelled("iso-8859-15")).problems


def test_a_cut_legacy_teaser_loses_one_character():
    legacy = "<p>欢迎光临我们的网上商店</p><p>12: 内存耗尽".encode("gbk")[:-1] + b"...</p>"
    decoded = decode(legacy + "<p>免费送货上门</p>".encode(), labelled("gbk"))
    assert decoded.text.endswith("内存耗\ufffd...</p><p>免费送货上门</p>")


PASTED = {
    "gbk": "初始化轮播图 点击切换下一张",
    "big5": "網站統計程式碼開始",
    "shift_jis": "ここからアクセス解析",
    "euc-jp": "ここからアクセス解析",
    "euc-kr": "메뉴 시작 부분입니다",
    "cp874": "เริ่มต้นเมนูหลักของเว็บไซต์",
    "cp1251": "счетчик посещений сайта",
}
SIGNS_AND_NAMES = ("£19.99 © 2024", "5 €", "Home » Shop", "½ cup", "±2", "Muñoveros", "Ōi", "东京")


@pytest.mark.parametrize("codec", PASTED)
@pytest.mark.parametrize("place", ["<div>{}</div>", '<img alt="{}">'])
def test_a_utf8_page_keeps_its_few_signs_beside_a_legacy_footer(codec, place):
    pasted = place.format(PASTED[codec])
    for own in map("<p>{}</p>".format, SIGNS_AND_NAMES):
        assert decode(own.encode() + pasted.encode(codec), labelled("utf-8")).text == own + pasted
        assert decode(pasted.encode(codec) + own.encode(), labelled("utf-8")).text == pasted + own


@pytest.mark.parametrize("codec", PASTED)
@pytest.mark.parametrize("place", ["<!-- {} -->", "<Script>// {}\n</scripT>"])
@pytest.mark.parametrize("meta", ["", '<meta charset="iso-8859-1">'])
def test_any_amount_of_hidden_legacy_text_leaves_a_page_utf8(codec, place, meta):
    hidden = meta + place.format(PASTED[codec]) * 100
    for own in map("<p>{}</p>".format, (*SIGNS_AND_NAMES, "plain")):
        decoded = decode(hidden.encode(codec) + own.encode(), labelled("utf-8"))
        assert (decoded.text[-len(own) :], decoded.encoding) == (own, "utf-8")


def test_a_script_in_utf8_stays_beside_a_long_legacy_comment():
    own = '<script type="application/ld+json">{"price": "€9.99", "in": "São Paulo"}</script>'
    comment = f"<!-- {PASTED['shift_jis'] * 100} -->"
    decoded = decode(own.encode() + comment.encode("shift_jis"), labelled("utf-8"))
    assert decoded.text == own + comment


@pytest.mark.parametrize("title", ["学校", "系统", "图片"])
def test_a_title_that_is_valid_by_chance_follows_its_legacy_script(title):
    text = f"<title>{title}</title><script>show('{CHINESE}')</script>"
    assert decode(text.encode("gbk"), labelled("utf-8")).text == text


def test_the_url_of_a_page_without_labels_may_hold_a_lone_surrogate():
    assert decode(b"<p>caf\xe9 tr\xe8s bon", url="file:///caf\udce9").text == "<p>café très bon"
