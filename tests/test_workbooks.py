"""Workbooks. `separate/check_writers.py` has LibreOffice's."""

import datetime
import json
import zipfile

import openpyxl
import pytest
import xlsxwriter

from .crawling import scrapy_command


@pytest.mark.parametrize("inline", [False, True], ids=["shared strings", "inline strings"])
def test_workbook(tmp_path, inline):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx", {"constant_memory": inline}) as book:
        sheet, bold = book.add_worksheet("Shop"), book.add_format({"bold": True})
        sheet.write("A1", "Sales report")
        sheet.write_row("A2", ["name", "raw", "price", "added"])
        sheet.write_row("A3", ["CafÃ© & <thÃ©>", "crÃ¨me", 1.5, datetime.date(2026, 1, 2)], bold)
        sheet.write_row("A4", ["\u200b=1+1", "ok", '=IF(C3>1,"thÃ©","")'])
        sheet.write_rich_string("A5", "Un ", bold, "cafÃ©", " noir")
        sheet.write("A6", "donâ\x80\x99t _x0041_")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Shop!$C$3:$C$4"})
        sheet.insert_chart("F2", chart)
        book.add_worksheet("Numbers").write("A1", 7)
    options = ["-o", "out.xlsx", "--json", "-s", "CHARSET_SKIP_FIELDS=raw"]
    result = json.loads(
        scrapy_command("charset", "repair", "in.xlsx", *options, cwd=tmp_path).stdout
    )
    assert [(e["row"], e["field"]) for e in result["examples"]] == [
        (n, "name") for n in (3, 4, 5, 6)
    ]
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Shop"]
    assert [cell.value for cell in sheet["A"][2:5]] == ["Café & <thé>", "=1+1", "Un café noir"]
    assert sheet["A6"].value.replace("_x005F_", "_") == "don’t _x0041_"
    assert (sheet["A4"].data_type, sheet["A3"].font.bold, sheet["B3"].value) == (
        "s",
        True,
        "crÃ¨me",
    )
    assert sheet["C4"].value == '=IF(C3>1,"thÃ©","")'
    with (
        zipfile.ZipFile(tmp_path / "in.xlsx") as old,
        zipfile.ZipFile(tmp_path / "out.xlsx") as new,
    ):
        assert sorted(new.namelist()) == sorted(old.namelist())
        changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet1.xml" if inline else "xl/sharedStrings.xml"]


def test_a_workbook_that_finder_zipped(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet().write("A1", "thÃ©")
    with zipfile.ZipFile(tmp_path / "in.xlsx", "a") as package:
        package.writestr("__MACOSX/_rels/._.rels", b"\0\5\x16\7")
    scrapy_command("charset", "repair", "in.xlsx", "-o", "out.xlsx", cwd=tmp_path)
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A1"].value == "thé"


def test_a_tables_header_is_left_as_its_definition_has_it(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet().add_table(
            "A1:A2", {"columns": [{"header": "clÃ©"}], "data": [["thÃ©"]]}
        )
    scrapy_command("charset", "repair", "in.xlsx", "-o", "out.xlsx", cwd=tmp_path)
    assert [*openpyxl.load_workbook(tmp_path / "out.xlsx").active.values] == [("clÃ©",), ("thé",)]


def test_a_workbook_that_unpacks_past_the_limit(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "x")
        archive.infolist()[0].file_size = 2**31 - 1
    run = scrapy_command("charset", "scan", "bomb.xlsx", cwd=tmp_path)
    assert (run.returncode, b"over the limit of 1024 MiB" in run.stderr) == (2, True)


def handmade(
    folder, cells, strings="", change=lambda name, xml: (name, xml), prepare=lambda sheet: None
):
    """A workbook whose second row has the XML *cells*, and whose shared string 0 is its header."""
    with xlsxwriter.Workbook(folder / "plain.xlsx") as book:
        (sheet := book.add_worksheet()).write("A1", "name")
        prepare(sheet)
    with (
        zipfile.ZipFile(folder / "plain.xlsx") as old,
        zipfile.ZipFile(folder / "in.xlsx", "w") as new,
    ):
        for name in old.namelist():
            xml = old.read(name).decode().replace("</sst>", strings + "</sst>")
            new.writestr(
                *change(name, xml.replace("</sheetData>", f'<row r="2">{cells}</row></sheetData>'))
            )


def shared_workbook(path, rows):
    with xlsxwriter.Workbook(path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


def scan(folder):
    return json.loads(scrapy_command("charset", "scan", "in.xlsx", "--json", cwd=folder).stdout)[
        "files"
    ][0]


def repair(folder):
    """The run, and the XML of the output's sheet and strings."""
    run = scrapy_command("charset", "repair", "in.xlsx", "-o", "out.xlsx", cwd=folder)
    with zipfile.ZipFile(folder / "out.xlsx") as output:
        names = [name for name in output.namelist() if name.endswith(("sheet1.xml", "Strings.xml"))]
        return run, "".join(output.read(name).decode() for name in names)


SHARED = '<c r="A2" t="s"><v>1</v></c>'


def runs(*texts):
    return "".join(f"<r><rPr><b/></rPr><t>{text}</t></r>" for text in texts)


@pytest.mark.parametrize(
    ("cells", "string", "expected"),
    [
        ('<c r="A2" t="str"><v>thÃ©</v></c>', "", "thé"),
        ("<c r='A2' t = 'str' ><v xml:space='preserve'>th&#195;&#169;</v></c >", "", "thé"),
        (
            '<c r="A2" t="inlineStr"><is><t><![CDATA[thÃ© </c></row>]]></t></is></c>',
            "",
            "thé </c></row>",
        ),
        (SHARED, "<t><![CDATA[</si>th]]>Ã<!-- <t> -->© &amp;</t>", "</si>thé &"),
        (SHARED, runs("cafÃ", "© crÃ¨", "me"), "café crème"),
        (f'<c r="A2" t="inlineStr"><is>{runs("cafÃ", "©")}</is></c>', "", "café"),
    ],
)
def test_every_spelling_of_a_string_is_read(tmp_path, cells, string, expected):
    handmade(tmp_path, cells, f"<si>{string}</si>")
    assert list(scan(tmp_path)["fields"]) == ["name"]
    repair(tmp_path)
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["Un cafÃ", "©", "-crÃ¨", "me"], ["Un café", "", "-crè", "me"]),
        (["Ð¼Ð¾", "Ð»Ð¾ÐºÐ¾"], ["мо", "локо"]),
        (["👩", "\u200d", "💻"], ["👩", "\u200d", "💻"]),
        (["می", "\u200c", "خواهم"], ["می", "\u200c", "خواهم"]),
    ],
)
def test_runs_are_judged_together_and_keep_their_own_letters(tmp_path, before, after):
    handmade(tmp_path, SHARED, f"<si>{runs(*before)}</si>")
    assert runs(*after) in repair(tmp_path)[1]


def test_a_phonetic_run_is_not_the_cells_text(tmp_path):
    aid = '<rPh sb="{}" eb="{}"><t>チャ</t></rPh>'

    def add_aid(name, xml):
        return name, xml.replace("<t>clÃ©</t>", "<t>clÃ©</t>" + aid.format(0, 1))

    def table(sheet):
        sheet.add_table("C1:C2", {"columns": [{"header": "clÃ©"}]})

    cells, string = SHARED.replace(">1<", ">2<"), f"<si><t>thÃ© 茶</t>{aid.format(5, 6)}</si>"
    handmade(tmp_path, cells, string, add_aid, table)
    run, xml = repair(tmp_path)
    assert ("<t>clÃ©</t>" in xml, f"<t>thé 茶</t>{aid.format(4, 5)}" in xml) == (True, True)
    assert b"NOT REPAIRED: 1 damaged values in (header), since it names a table" in run.stdout


@pytest.mark.parametrize("listed", [True, False])
def test_parts_are_found_in_any_case_and_by_either_list(tmp_path, listed):
    def rename(name, xml):
        xml = xml if listed else xml.replace("sharedStrings+xml", "other")
        return name.replace("sharedStrings", "SharedStrings"), xml

    handmade(tmp_path, SHARED, "<si><t>thÃ©</t></si>", rename)
    assert "<t>thé</t>" in repair(tmp_path)[1]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (SHARED, "use 2 shared strings, and 1 were found"),
        ('<c t="str"><v>thÃ©</v>', "cannot be read"),
    ],
)
def test_what_cannot_be_read_is_not_called_clean(tmp_path, cells, cause):
    handmade(tmp_path, cells)
    assert cause in scan(tmp_path)["error"]


def test_a_cell_does_not_grow_past_excels_limit(tmp_path):
    text = "thÃ© " + "\u0958" * 20_000  # two characters each, once normalized
    handmade(tmp_path, SHARED, f"<si><t>{text}</t></si>")
    run, xml = repair(tmp_path)
    assert (text in xml, b"limit of 32,767 characters" in run.stdout) == (True, True)


def test_formulas_that_look_for_repaired_text_are_named(tmp_path):
    def formulas(sheet):
        sheet.write("C1", '=COUNTIF(A:A,"*THÃ©*")&" "&"crÃ¨me"')
        sheet.data_validation("D1", {"validate": "list", "source": ["thÃ©", "eau"]})

    handmade(tmp_path, SHARED, "<si><t>thÃ©</t></si>", prepare=formulas)
    warned = [line.split('"')[1] for line in repair(tmp_path)[0].stderr.decode().splitlines()]
    assert warned == ["*THÃ©*", "thÃ©,eau"]


def test_garble_outside_plain_cells_is_reported(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet("ThÃ©")
        sheet.write_formula("A1", "=B1", None, "thÃ©")
        sheet.write_comment("A1", "crÃ¨me")
        sheet.insert_textbox("C3", "cafÃ©")
        sheet.set_footer("&CcafÃ©")
        sheet.data_validation("D1", {"validate": "list", "source": ["thÃ©", "eau"]})
    found = scan(tmp_path)
    fields = [kept["field"] for kept in found["not_repaired"]]
    assert (found["clean"], fields) == (
        False,
        ["column A", "(page header)", "(formula)", "(sheet name)", "(comment)", "(drawing)"],
    )


def test_a_repeated_string_is_reported_at_its_first_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet().write_column("A1", ["name", "x", "thÃ©", "thÃ©"])
    found = scan(tmp_path)
    assert (found["rows"], found["repairable_rows"]) == (3, [3])


def test_a_pivot_tables_field_a_filter_and_a_signature(tmp_path):
    def add_pivot(name, xml):
        kind = (
            "application/vnd.openxmlformats-officedocument.spreadsheetml.pivotCacheDefinition+xml"
        )
        return name, xml.replace(
            "</Types>", f'<Override PartName="/p.xml" ContentType="{kind}"/></Types>'
        )

    def add_filter(sheet):
        sheet.autofilter("A1:A2")
        sheet.filter_column_list("A", ["thÃ©"])

    cells, strings = SHARED + '<c r="B2" t="str"><v>clÃ©</v></c>', "<si><t>thÃ©</t></si>"
    handmade(tmp_path, cells, strings, add_pivot, add_filter)
    with zipfile.ZipFile(tmp_path / "in.xlsx", "a") as archive:
        archive.writestr("p.xml", '<cacheFields><cacheField name="clÃ©"/></cacheFields>')
        archive.writestr("_xmlsignatures/sig1.xml", "<Signature/>")
    run, xml = repair(tmp_path)
    assert ("<v>clÃ©</v>" in xml, "<t>thé</t>" in xml) == (True, True)
    assert ('has "thÃ©"' in run.stderr.decode(), b"digital signature" in run.stderr) == (True, True)


def test_a_workbook_with_macros_keeps_its_suffix(tmp_path):
    handmade(tmp_path, "")
    (tmp_path / "in.xlsx").rename(tmp_path / "in.xlsm")
    runs = [
        scrapy_command("charset", "repair", "in.xlsm", "-o", name, cwd=tmp_path)
        for name in ("o.xlsx", "o.txt", "o.xlsm")
    ]
    assert [run.returncode for run in runs] == [2, 2, 0]


def test_each_row_counts_once_when_strings_were_written_by_column(tmp_path):
    """As pandas writes them. A row that has lost text in any column cannot be mended."""
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        first, second = book.add_worksheet(), book.add_worksheet()
        first.write_column("A1", ["a", "ok", "thÃ© 3", "thÃ© 4"])
        first.write_column("B1", ["b", "cafÃ© 2", "caf\ufffd 3", "cafÃ© 4"])
        second.write_column("A1", ["a", "ok", "crÃ¨me 3"])
    found = scan(tmp_path)
    assert (found["repairable_rows"], found["rescrape_rows"]) == ([2, 4, 3], [3])
    assert b"Changed 5 values in 4 of 5 rows" in repair(tmp_path)[0].stdout


def test_another_zip_file_is_not_called_a_damaged_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.xlsx", "w") as archive:
        archive.writestr("content.xml", "<a/>")
    assert "no .xlsx workbook. Unpack it" in scan(tmp_path)["error"]


@pytest.mark.parametrize("has_blank_row", [False, True])
def test_rows_of_inline_strings_are_counted_if_they_hold_anything(tmp_path, has_blank_row):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx", {"constant_memory": True}) as book:
        (sheet := book.add_worksheet()).write_column("A1", ["name", "thÃ©", 7])
        if has_blank_row:
            sheet.write_blank("A4", None, book.add_format({"bold": True}))
    assert scan(tmp_path)["rows"] == 2


@pytest.mark.parametrize(
    "spelt",
    [
        "a&#13;\nb",
        "a_x000D_\nb",
        "img_x1024_y.jpg",
        "List_x0020_Price x",
        "_x005F_x1024_x1536_",
        "_x005F_x0041_",
    ],
)
def test_the_rest_of_a_cell_keeps_its_spelling(tmp_path, spelt):
    handmade(tmp_path, SHARED, f'<si><t xml:space="preserve"> thÃ© {spelt} </t></si>')
    assert f">thé {spelt}</t>" in repair(tmp_path)[1]


@pytest.mark.parametrize(
    ("item", "warns"), [('<item h="1" x="0"/>', True), ('<item x="0"/>', False)]
)
def test_a_pivot_tables_own_copy_is_not_clean(tmp_path, item, warns):
    def add_pivot(name, xml):
        parts = "".join(
            f'<Override PartName="/{kind}.xml" ContentType="application/x.{kind}+xml"/>'
            for kind in ("pivotCacheDefinition", "pivotTable")
        )
        return name, xml.replace("</Types>", f"{parts}</Types>")

    handmade(tmp_path, SHARED, "<si><t>thÃ©</t></si>", add_pivot)
    with zipfile.ZipFile(tmp_path / "in.xlsx", "a") as archive:
        archive.writestr("pivotCacheDefinition.xml", '<sharedItems><s v="thÃ©"/></sharedItems>')
        archive.writestr("pivotTable.xml", f"<items>{item}</items>")
    run, _ = repair(tmp_path)
    assert b"1 damaged values in (pivot table)" in run.stdout
    assert (b"pivot table's filter" in run.stderr) == warns


def test_a_formula_that_looks_for_a_no_break_space_is_named(tmp_path):
    def formula(sheet):
        sheet.write("C1", '=SUBSTITUTE(A2,"\xa0","")')

    handmade(tmp_path, SHARED, "<si><t>1\xa0234</t></si>", prepare=formula)
    assert b"will no longer match" in repair(tmp_path)[0].stderr


@pytest.mark.parametrize(
    ("formula", "city"),
    [('=INDIRECT("\'"&A2&"\'!A1")', "KÃ¶ln"), ("=indirect(A2)", "KÃ¶ln"), ("=1", "Köln")],
)
def test_cells_that_look_up_a_header_or_a_sheet_still_match_it(tmp_path, formula, city):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet().write_column("A1", ["key", "KÃ¶ln", "Price ", "Size ", formula])
        book.add_worksheet("KÃ¶ln").write_column("A1", ["Price ", 5])
    repair(tmp_path)
    column = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [cell.value for cell in column[1:4]] == [city, "Price ", "Size"]


@pytest.mark.parametrize(
    "top",
    [
        [[None, "raw", "name"]],
        [[None, "raw", 2026]],
        [[None, "as scraped", "EUR"], ["id", "raw", "name"]],
    ],
)
def test_a_skipped_field_is_found_beside_an_empty_corner(tmp_path, top):
    shared_workbook(tmp_path, [*top, ["a", "cafÃ©", "thÃ©"]])
    options = ["-o", "out.xlsx", "-s", "CHARSET_SKIP_FIELDS=raw"]
    scrapy_command("charset", "repair", "in.xlsx", *options, cwd=tmp_path)
    assert [*openpyxl.load_workbook(tmp_path / "out.xlsx").active.values][-1] == (
        "a",
        "cafÃ©",
        "thé",
    )


def test_a_spelling_does_not_move_to_another_character(tmp_path):
    handmade(tmp_path, SHARED, "<si><t>10\xa0kg of First_x0020_Name</t></si>")
    assert ">10 kg of First Name</t>" in repair(tmp_path)[1]


def test_an_accountants_number_format_is_no_lost_text(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet().write("A1", 5, book.add_format({"num_format": '0.0000;_(* "-"????_)'}))
    assert scan(tmp_path)["clean"]


def test_garble_in_hints_formats_and_late_formulas_is_reported(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", [f'="thé {number}"' for number in range(5100)] + ['="thÃ©"'])
        sheet.write("B1", 5, book.add_format({"num_format": '0.00 "â‚¬"'}))
        sheet.data_validation("D1", {"validate": "any", "input_message": "cafÃ©"})
    fields = [kept["field"] for kept in scan(tmp_path)["not_repaired"]]
    assert fields == ["(hint)", "(formula)", "(number format)"]


def test_cells_like_the_first_row_are_trimmed_where_no_formula_looks_for_them(tmp_path):
    book = openpyxl.Workbook()
    for row in [[None, "stock"], ["a", "In stock "], ["b", "In stock "]]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    repair(tmp_path)
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["B3"].value == "In stock"


def test_a_preamble_that_names_a_skipped_field_is_no_header(tmp_path):
    shared_workbook(tmp_path, [["url", "x"], ["name", "city", "note"], ["thÃ©", "a", "b"]])
    run = scrapy_command(
        "charset", "scan", "in.xlsx", "-s", "CHARSET_SKIP_FIELDS=url", cwd=tmp_path
    )
    assert run.returncode == 1


@pytest.mark.parametrize(("skipped", "is_told"), [("raw", True), ("city", False), ("sku", False)])
def test_a_skipped_name_outside_the_header_is_told_of(tmp_path, skipped, is_told):
    shared_workbook(tmp_path, [["raw", None], ["name", "city"], ["thÃ©", "city"]])
    options = ["-o", "out.xlsx", "-s", f"CHARSET_SKIP_FIELDS={skipped}"]
    run = scrapy_command("charset", "repair", "in.xlsx", *options, cwd=tmp_path)
    assert (b"cell A1. But row 2 was taken for the header" in run.stderr) is is_told


def repaired_rows(path, setting):
    scrapy_command("charset", "repair", "in.xlsx", "-o", "out.xlsx", "-s", setting, cwd=path)
    return [list(row) for row in openpyxl.load_workbook(path / "out.xlsx").active.values]


@pytest.mark.parametrize("header", [["raw", "name"], ["name", "raw"]])
@pytest.mark.parametrize(
    "setting", ["CHARSET_SKIP_FIELDS=raw", 'CHARSET_FIELD_STEPS={"raw": false}']
)
def test_garble_that_a_spared_field_shares_is_kept_and_reported(tmp_path, header, setting):
    rows = [header, ["CafÃ©", "CafÃ©"]]
    shared_workbook(tmp_path, rows)
    run = scrapy_command("charset", "scan", "in.xlsx", "--json", "-s", setting, cwd=tmp_path)
    (kept,) = json.loads(run.stdout)["files"][0]["not_repaired"]
    assert (run.returncode, kept["field"], kept["row"]) == (1, "name", 2)
    assert repaired_rows(tmp_path, setting) == rows


def test_a_shared_string_gets_the_steps_that_all_its_fields_allow(tmp_path):
    shared = ["CafÃ© ", " 7", "£ódŸ Œródmieœcie", "P³ock"]
    shared_workbook(tmp_path, [["name", "code"], *zip(shared, shared, strict=True), [" 8", " 9"]])
    rows = repaired_rows(tmp_path, 'CHARSET_FIELD_STEPS={"code": {"trim": false}}')
    mended = ["Café ", " 7", "Łódź Śródmieście", "Płock"]
    assert rows[1:] == [*([text, text] for text in mended), ["8", " 9"]]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("a\u200bb", {"a": False}),
        ("Caf&Atilde;&copy;", {"a": False}),
        ("CafÃ©", {"a": {"repair": False}, "b": {"repair": "utf-8"}}),
    ],
)
def test_damage_that_another_field_holds_back_is_not_clean(tmp_path, text, rules):
    shared_workbook(tmp_path, [["a", "b"], [text, text]])
    setting = f"CHARSET_FIELD_STEPS={json.dumps(rules)}"
    run = scrapy_command("charset", "scan", "in.xlsx", "-s", setting, cwd=tmp_path)
    assert (run.returncode, b"1 damaged values in b" in run.stdout) == (1, True)


def test_a_field_with_fewer_steps_is_found_beside_an_empty_corner(tmp_path):
    shared_workbook(tmp_path, [[None, "raw", "name"], *[[n, "thÃ©", "CafÃ©"] for n in "ab"]])
    rows = repaired_rows(tmp_path, 'CHARSET_FIELD_STEPS={"raw": false}')
    assert rows[1:] == [[n, "thÃ©", "Café"] for n in "ab"]
