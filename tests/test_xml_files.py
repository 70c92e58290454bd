"""XML that other programs than Scrapy wrote: a parser must find only the damage changed."""

from xml.etree import ElementTree

import pytest

from scrapy_charset.stores import source
from scrapy_charset.stores.xmlfiles import xml_jobs

from .test_exports import repair

# @ stands for a value that may be damaged.
DOCUMENTS = [
    '<r><i><a path="Home > Kitchen" b=\'x/> y\'>@</a><a c="a > b"/></i></r>',
    "<r>@</r>",
    "<r><![CDATA[@]]></r>",
    "<p>Read<b> the </b>@ </p>",
    "<r><p>Read<b> the </b>@</p></r>",
    "<r><p><s>Hello </s><s>@</s></p></r>",
    '<r><i xml:space="preserve"><a>@: </a><b> </b></i></r>',
    '<r xml:space="preserve"><i><a>@: </a></i></r>',
    '<!DOCTYPE r [\n<!ELEMENT r ANY>\n<!ENTITY b "<b>x</b>">\n]>\n<r><i><a>@</a></i></r>',
    '<!DOCTYPE r SYSTEM "a[1].dtd"><r><i><a>@</a></i></r>',
    "<?php $a->b(' c ') ?><r><i><a>@</a></i></r>",
    "<r><i><a>@&#xD;&#xA;two&#x9;x &#34;y&quot; 'z&#39;</a></i></r>",
    "<r><i><a>@&#13;\r\ntwo\r\nthree&#10;four\nfive</a></i></r>",
]


@pytest.mark.parametrize("document", DOCUMENTS)
@pytest.mark.parametrize("block_size", [8, source.BLOCK_SIZE])
def test_only_damage_changes(document, block_size, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_SIZE", block_size)
    monkeypatch.setattr(source, "LONGEST_LINE", block_size)
    text, tally = repair(document.replace("@", "CafÃ©").encode(), "a.xml")
    assert (text, tally.has_leftovers) == (document.replace("@", "Café"), False)
    ElementTree.fromstring(text)


def test_trimming_turns_no_escaped_return_into_a_bare_one():
    text, _ = repair(
        "<r><i><a>\u200b\r\nx&#13;\ny</a><b>&#13;x&#13;y</b></i></r>".encode(), "a.xml"
    )
    assert text == "<r><i><a>\r\nx&#13;\ny</a><b>x&#13;y</b></i></r>"


@pytest.mark.parametrize("damage", ["CafÃ©", "Caf&#195;&#169;", "Caf\ufffd"])
@pytest.mark.parametrize(
    "document", ['<r><i n="@"/></r>', '<r n="@"><i/></r>', '<r n="@"/>', "<r><i><a n='@'/></i></r>"]
)
def test_damage_in_any_attribute_is_reported(document, damage):
    document = document.replace("@", damage)
    text, tally = repair(document.encode(), "a.xml")
    (kept,) = tally.summary()["not_repaired"]
    assert (text, kept["field"], kept["values"]) == (document, "n", 1)


def test_empty_rows_are_counted_and_streamed(monkeypatch):
    monkeypatch.setattr(source, "BLOCK_SIZE", 1000)
    blocks = iter(["<r>\n", *['<i n="a"/>\n' * 10] * 5, "</r>"])
    assert len([*xml_jobs(blocks)]) > 5
    assert repair(b"<r>" + b'<i n="a"/>\n' * 500 + b"</r>", "a.xml")[1].rows == 500


def test_a_doctype_that_never_ends_is_malformed():
    _, tally = repair("<!DOCTYPE r [<r><i>CafÃ©</i></r>".encode(), "a.xml")
    assert tally.unread_lines == 1


@pytest.mark.parametrize(
    "document",
    [
        '<!DOCTYPE r [<!ENTITY a "CafÃ©">]><r/>',
        "<r><!-- CafÃ© --></r>",
        "<r><i><!--CafÃ©--></i></r>",
    ],
)
def test_damage_in_other_markup_is_reported(document):
    text, tally = repair(document.encode(), "a.xml")
    assert (text, len(tally.summary()["not_repaired"])) == (document, 1)


def test_a_key_of_scrapys_is_no_attribute():
    document = "<items><item><rating (1 = bad)>{}</rating (1 = bad)></item></items>"
    assert repair(document.format(" 5 ").encode(), "a.xml")[0] == document.format("5")


@pytest.mark.parametrize(
    ("encoding", "content"),
    [
        ("latin1", "<r><i><n>Größe</n></i></r>"),
        ("latin1", '<r n="Größe"/>'),
        ("latin1", "<r><i>a</i></r><!-- Größe -->"),
        ("latin1", '<r/><?xml version="1.0" encoding="{0}"?><r><i>Größe</i></r>'),
        ("utf-16", "<r><i><n>Mug</n></i></r>"),
    ],
)
def test_the_declaration_is_true_of_the_output(encoding, content):
    document = '<?xml version="1.0" encoding="{0}"?>' + content
    text, _ = repair(document.format(encoding).encode(encoding), "a.xml")
    assert text == document.format("utf-8")
