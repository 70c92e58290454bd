import sys
import unicodedata

import pytest
import regex

from scrapy_charset import clean_text, repair_text, scan_text
from scrapy_charset.language.encodings import to_text
from scrapy_charset.text.clean import _is_everyday
from scrapy_charset.text.evidence import vouched_for
from scrapy_charset.text.invisible import may_be_invisible
from scrapy_charset.text.normalization import normalize
from scrapy_charset.text.repair import repair

from .samples import CZECH, FRENCH, LEGACY, POLISH, RUSSIAN, misread

SENTENCES = [*dict.fromkeys(text for _, _, text in LEGACY), "“Quoted” – 5 € 👍", "Nguyễn ở Huế"]


@pytest.mark.parametrize("text", SENTENCES + [text.upper() for text in SENTENCES])
def test_western_mojibake(text):
    assert repair_text(text) == text
    assert repair_text(misread(text)) == text
    assert repair_text(misread(text, "latin-1")) == text
    assert repair_text(misread(misread(text))) == text
    assert clean_text(misread(text)) == text


@pytest.mark.parametrize("codec", ["cp1250", "cp1251", "mac_roman"])
@pytest.mark.parametrize("text", [FRENCH, POLISH, CZECH, RUSSIAN])
def test_rarer_mojibake(codec, text):
    assert repair_text(misread(text, codec)) == text


@pytest.mark.parametrize(
    ("garbled", "right"),
    [
        ("CÓRDOBA, direcciÃ³n", "CÓRDOBA, dirección"),
        ("日本 cafÃ©", "日本 café"),
        ("Ã¶ppettider", "öppettider"),
        ("qualitÃ\xa0", "qualità"),
        ("donâ\x80\x99t", "don’t"),
        ("ACCIÃ“N", "ACCIÓN"),
        ("PÃ… LAGER", "PÅ LAGER"),
        ("voilÃ  tout", "voilà tout"),
        ("Ã la crÃ¨me", "à la crème"),
        ("10Â kg", "10\xa0kg"),
        ("Ð² 2020", "в 2020"),
        ("DĂŠjĂ  Ă  jour.", "Déjà à jour."),
        ("мЎ°м •", "조정"),
        ("NESTLÉ™ cafÃ©", "NESTLÉ™ café"),
        ("Привет, " + misread("новый мир", "cp1251"), "Привет, новый мир"),
        ("ok " + "\ud83d\udc4d".encode("utf-8", "surrogatepass").decode("latin-1"), "ok 👍"),
        ("10\x9620 \x80", "10–20 €"),
    ],
)
def test_repair(garbled, right):
    assert repair_text(garbled) == right


@pytest.mark.parametrize("errors", ["ignore", "replace"])
def test_garble_that_lost_bytes_in_another_code_page_keeps_the_rest(errors):
    garbled = "ドキュメント権限を追加".encode().decode("cp1250", errors)
    assert clean_text(garbled) == garbled
    assert scan_text(garbled).suspect


@pytest.mark.parametrize(
    "text",
    [
        *("VÝŠKA", "PROHLÍŽÍŠ", "Úžasný", "NESTLÉ™", "CAFÉ®", "OUVERT L’ÉTÉ…", "Spaß“", "groß…"),
        *("Ã e Õ", "A vogal Ã é nasal", "the letter Ã is nasal", "IRMÃ E MÃE", "“AMANHÃ”", "«Â»"),
        *("MAÇÃ®", "PÅ\xa0LAGER", "HYVÄ”", "JYVÄSKYLÄ–OULU", "«\xa0café\xa0»", "«está»…", "É\xa0!"),
        *("3×£5", "2×½", "5\xa0×\xa03", "Ø±0.1", "10 m², 5 €, ½", "√π ≈ 1.77", "¯\\_(ツ)_/¯"),
        *("(╯°□°）╯︵ ┻━┻", "Ò_Ó", "Ні", "Ці дії", "Її", "c’è", "l’été", "PAROLĂ…", "Caf\ufffd"),
        "la lettre «\xa0â\xa0»",
    ],
)
def test_correct_text_is_left_alone(text):
    assert repair_text(text) == text
    assert scan_text(text).mojibake == 0


@pytest.mark.parametrize(
    ("dirty", "clean"),
    [
        ("\ufeff5 Mill Lane\u200b ", "5 Mill Lane"),
        ("Tee\xadkan\u2060ne", "Teekanne"),
        ("a\0b\x1b\x7f\ufffe\uffffc", "abc"),
        ("1\u202f299\xa0kr\u2009net", "1 299 kr net"),
        ("\u202a+1 555\u202c\u200e", "+1 555"),
        ("Auf\u200clage\u200d", "Auflage"),
        ("A\ufe0f1\U000e0041", "A1"),
        ("page\x0cbreak", "page break"),
        ("ok \ud83d\udc4d", "ok 👍"),
        ("bad \ud83d!", "bad \ufffd!"),
        ("the\u0301 vert", "thé vert"),
        ("cafÃ\u200b©", "café"),
        ("👍\u200d", "👍"),
        ("ไทย\u200b", "ไทย"),
        (" https://example.com/the\u0301\0.jpg ", "https://example.com/the\u0301.jpg"),
        # A mark inside garble does not end its word.
        ("dÃ©jÃ \u200evu", "déjà vu"),
        ("cafÃ\u200b© crÃ¨me", "café crème"),
        ("donâ€\u200b™t", "don’t"),
        ("ROM\u200e×©×œ", "ROM\u200eשל"),
    ],
)
def test_noise_is_removed(dirty, clean):
    assert clean_text(dirty) == clean


@pytest.mark.parametrize(
    "text",
    [
        *("کتاب\u200cها", "क्\u200dष", "അവന്\u200d", "ශ්\u200dරී", "ه\u200d"),
        *(
            "🧑\u200d🚀",
            "👩🏽\u200d🔬",
            "🏳\ufe0f\u200d🌈",
            "❤\ufe0f",
            "1\ufe0f\u20e3",
            "葛\U000e0100",
        ),
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        *("מחיר A,\u200f B", "سعر \u2066USD\u2069", "ផ្ទះ\u200bថ្មី", "กา\u200bน้ำ", "ᠮᠣᠩ\u180eᠠ"),
        *("東京\u3000大阪", "a\tb\r\nc", "他说：“好！”", "8 m², ¾, Acme™, ﬁn", "Caf\ufffd"),
        *("https://example.com/the\u0301\u200b.jpg", "/img/the\u0301.png", "http://a.example/Ã©"),
    ],
)
def test_meaning_is_kept(text):
    assert clean_text(text) == text


def test_every_ignorable_character_is_removed_from_latin_text():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    for char in regex.findall(r"\p{Default_Ignorable_Code_Point}", everything):
        assert clean_text(f"a{char}b") == "ab", ascii(char)
    for char in set(regex.findall(r"\p{Zs}", everything)) - {"\u3000", "\u1680"}:
        assert clean_text(f"a{char}b") == "a b", ascii(char)


@pytest.mark.parametrize("separator", ["\0\x0b", "\x0c\0\x01"])
def test_a_break_among_other_controls_still_divides_words(separator):
    assert clean_text(f"Apurinã{separator}Žilina") == "Apurinã Žilina"
    assert clean_text(f"CafÃ©{separator}crÃ¨me") == "Café crème"


def test_everyday_characters_need_no_tidying():
    everything = [*map(chr, range(sys.maxunicode + 1))]
    everyday = "".join(filter(_is_everyday, everything))
    assert set(everyday) > set(FRENCH + RUSSIAN)
    assert not may_be_invisible(everyday)
    assert unicodedata.is_normalized("NFC", everyday)
    # None is an accent or a later part of a composed character, so no order of them changes.
    assert not any(map(unicodedata.combining, everyday))
    later_parts = "".join(unicodedata.normalize("NFD", char)[1:] for char in everything)
    assert set(everyday).isdisjoint(later_parts)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "café é ²"),
        ({"repair": False}, "cafÃ© é ²"),
        ({"strip_invisible": False}, "café é\u200b ²"),
        ({"normalization": None}, "café e\u0301 ²"),
        ({"normalization": "NFKC"}, "café é 2"),
        ({"trim": False}, " café é ² "),
    ],
)
def test_each_step_has_its_own_switch(options, expected):
    assert clean_text(" cafÃ© e\u0301\u200b ² ", **options) == expected


def test_unknown_normalization():
    with pytest.raises(ValueError, match="NFKC"):
        clean_text("a", normalization="NFD")


def test_scan_counts_the_signals_apart():
    found = scan_text("cafÃ© crÃ¨me Caf\ufffd 5\xa0€\u200b")
    assert (found.mojibake, found.replacement_chars, found.invisible) == (2, 1, 2)
    assert scan_text("qualitÃ\xa0").invisible == 0
    assert scan_text("کتاب\u200cها").invisible == 0
    assert scan_text(unicodedata.normalize("NFD", "cafÃ©")).mojibake == 1


@pytest.mark.parametrize("form", ["NFC", "NFKC"])
@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73\u0f71", "\uff9e\u0301\u0334"])
def test_long_runs_of_marks_normalize_exactly(form, marks):
    text = "ệ" + marks * 400 + " x"
    assert normalize(text, form) == unicodedata.normalize(form, text)


def test_text_that_peels_without_end_is_left_as_it_is():
    text = "Ã" + "ƒ" * 50
    assert repair_text(text) == clean_text(text) == text


@pytest.mark.parametrize("value", [None, 12, 1.5, b"caf\xc3\xa9", ["CafÃ©"]])
def test_what_is_no_string_is_returned_as_it_is(value):
    assert repair_text(value) is clean_text(value) is value


def test_the_user_can_say_what_happened():
    assert [repair_text("ËÉÎÝ", name) for name in (None, "gbk")] == ["ËÉÎÝ", "松屋"]
    assert repair_text("图片".encode().decode("gbk"), encoding="GB2312") == "图片"
    for text in ("Café crème", "Größe 5", "日本語", "Чайник"):
        assert repair_text(text, encoding="gbk") == repair_text(text, encoding="cp1251") == text
    with pytest.raises(LookupError):
        repair_text("a", encoding="klingon")


@pytest.mark.parametrize("blank", ["", " ", "\n", "\r\n", "\t"])
def test_one_cleaning_mends_what_its_own_trim_uncovers(blank):
    assert clean_text("et voilÃ" + blank) == "et voilà"


def test_the_user_can_name_any_pair():
    for text, written, read_as in [("Χάρτης", "cp1253", "cp866"), ("東京", "shift_jis", "gbk")]:
        garbled = text.encode(written).decode(read_as)
        assert repair_text(garbled, encoding=written, read_as=read_as) == text
    assert repair_text("Café crème", encoding="cp1253", read_as="cp866") == "Café crème"
    assert (
        repair_text("Ì©É½Ñ§Ôº", encoding="gbk", read_as="latin-1") == "泰山学院"
    )  # valid UTF-8 too
    assert repair_text("carater’sticas", encoding="mac_roman") == "caraterísticas"
    assert repair_text("×àé", "win-1251") == "Чай"
    with pytest.raises(LookupError):
        repair_text("a", read_as="utf-16")


def test_a_cut_character_is_not_invented():
    cut = "Le piace il tÃ¨ o il caffÃ"
    assert (clean_text(cut), scan_text(cut).suspect) == ("Le piace il tè o il caffÃ", 1)


def test_one_broken_word_does_not_hold_back_a_long_text():
    text = f"{misread(RUSSIAN)} " * 10 + "â€œopenâ€ today"
    assert repair_text(text).startswith(f"{RUSSIAN} " * 10)
    assert repair_text(text).endswith("â€œopenâ€ today")
    assert scan_text(text).suspect


def test_repair_can_be_held_to_utf8():
    legacy = "×àéíèê ñî ñâèñòêîì"
    assert [clean_text(text, repair="utf-8") for text in ("cafÃ©", legacy)] == ["café", legacy]
    with pytest.raises(ValueError, match="'utf-8'"):
        clean_text("a", repair="gbk")


@pytest.mark.parametrize(
    ("unit", "right"),
    [
        ("cafÃ© ", "café "),
        ("×àéíèê ñî ñâèñòêîì ", "Чайник со свистком "),
        ("Café crème, cafÃ© crÃ¨me. ", "Café crème, café crème. "),
        (misread("欢迎光临我们的商店"), "欢迎光临我们的商店"),
        (misread("欢迎光临我们的商店") * 20 + "“好”", "欢迎光临我们的商店" * 20 + "“好”"),
        ("NESTLÉ™ Ні ", "NESTLÉ™ Ні "),
    ],
    ids=["UTF-8", "legacy", "in part", "without spaces", "without spaces, in part", "right"],
)
def test_a_long_value_is_settled_on_a_sample(unit, right):
    assert repair_text(unit * 3000) == right * 3000


def test_one_garbled_word_in_a_long_value_is_found():
    around = FRENCH * 3000
    assert repair_text(f"{around} cafÃ© {around}") == f"{around} café {around}"


def test_a_long_value_that_is_garbled_in_places_is_mended_in_all():
    phrases = [f"{FRENCH} «\xa0n°{n}\xa0» à voir{n}\xa0: {n}€" for n in range(2000)]
    patchy = (misread(phrase) if n % 2 else phrase for n, phrase in enumerate(phrases))
    assert repair_text(" ".join(patchy)).split(" ") == " ".join(phrases).split(" ")


def test_a_garbled_neighbour_lowers_the_bar_but_does_not_remove_it():
    shown = vouched_for(repair(POLISH.encode("cp1250").decode("cp1252")).layers)
    assert (repair_text("dzieñ"), repair("dzieñ", shown).text) == ("dzieñ", "dzień")
    assert repair("Maracanã", shown).text == "Maracanã"


@pytest.mark.parametrize("end", ["", "\x0b"])
def test_a_guess_that_a_neighbour_nearly_vouches_for_keeps_its_bytes(end):
    garbled = "Não é possível abrir a configuração da aplicação".encode("cp850").decode("cp1252")
    found = repair("Edit\xa0vel", vouched_for(repair(garbled + end).layers))
    assert (found.text, found.suspect) == ("Edit\xa0vel", 1)


def test_a_neighbour_that_fits_two_code_pages_vouches_for_both():
    neighbour, name = (t.encode().decode("iso8859-2") for t in ("Bjørn Haug", "Håvard Solheim"))
    assert beside([neighbour], name) == "Håvard Solheim"


def beside(neighbours, text):
    return repair(text, vouched_for(repair(one).layers[0] for one in neighbours)).text


@pytest.mark.parametrize(
    ("neighbours", "name"),
    [
        (["Undløse", "Ørbæk"], "Üzer Karadeniz"),
        (["Filmový / video editor", "Ela Dančáková"], "Şenoba"),
    ],
)
def test_a_neighbour_that_fits_one_code_page_rules_out_the_other(neighbours, name):
    *garbled, last = (to_text(text.encode(), "windows-1250") for text in (*neighbours, name))
    assert beside(garbled, last) == name


def test_the_order_of_neighbours_decides_no_tie():
    neighbours = ["HelĂŠn Berntsson Larsson", "VillavĂ¤gen 50"]
    assert beside(neighbours, "EnĂĽnger") == beside(neighbours[::-1], "EnĂĽnger")


@pytest.mark.parametrize("right", ["TĂŞNAD", "HĂŞDATE"])
def test_a_right_word_in_capitals_keeps_them_beside_garbled_utf8(right):
    assert beside(["NiĹŁchidorf"], right) == right


def test_a_neighbour_vouches_for_a_short_word_in_another_script():
    shown = vouched_for(repair("Чайник со свистком".encode("cp1251").decode("cp1252")).layers)
    assert (repair_text("ðîä"), repair("ðîä", shown).text) == ("ðîä", "род")


@pytest.mark.parametrize(
    ("neighbour", "written", "read_as", "right"),
    [
        ("Los códigos y los índices de la secretaría", "cp1252", "mac_roman", "increíblemente"),
        ("Die Größe für Männer ändern", "cp1252", "mac_roman", "Ökostrom"),
        ("Modifica la città perché non è più valida", "mac_roman", "cp1252", "TENTÒ"),
        ("Чайник со свистком для плиты", "koi8-r", "cp1251", "ТОП"),
        ("Los códigos y los índices de la secretaría", "cp1252", "mac_roman", "col·leccions"),
        ("Los códigos y los índices de la secretaría", "cp1252", "mac_roman", "Bashô È"),
        ("Zażółć gęślą jaźń, proszę o więcej książek", "cp1250", "cp1252", "Urupês - SP"),
        ("Kullanılan şifre yanlış, lütfen değiştiriniz", "cp1254", "cp1252", "Sýkisklettur"),
    ],
)
def test_a_right_word_keeps_its_letters_beside_legacy_garble(neighbour, written, read_as, right):
    shown = vouched_for(repair(neighbour.encode(written).decode(read_as, "ignore")).layers)
    assert shown
    assert repair(right, shown).text == right


@pytest.mark.parametrize("around", ["\u200e{}", "{}\u200b", "\ufeff{} \u200f", "{}\u2060\u200b 12"])
@pytest.mark.parametrize(
    ("text", "written", "read_as"),
    [
        ("Вставить и подобрать стиль", "cp1251", "cp1252"),
        ("Usuń 12 użytkowników", "cp1250", "cp1252"),
        ("Stornovat zpracování", "utf-8", "gbk"),
        ("Η επιλογή σας", "utf-8", "gbk"),
        ("スニペット", "utf-8", "cp1252"),
    ],
)
def test_invisible_marks_around_garble_do_not_hold_back_its_repair(around, text, written, read_as):
    assert repair_text(around.format(text.encode(written).decode(read_as))) == around.format(text)


@pytest.mark.parametrize("mark", ["\u200b", "\u200b\u200b"])
def test_marks_inside_a_word_do_not_make_garble_of_its_pieces(mark):
    ornament = mark.join(["°·.", "¸.·", "°¯°", "·.¸", ".-<"])
    assert repair_text(ornament) == ornament
