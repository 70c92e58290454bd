"""The gate on harm: real names, places and signs. Every exception is named here."""

import pytest

from benchmarks import real
from scrapy_charset import decode, repair_text, scan_text

FLAGGED = {
    "art": ["°º¤ø,¸¸,ø¤º°`°º¤ø,¸,ø¤°º¤ø,¸¸,ø¤º°`°º¤ø,¸", "é_è", "ô¿ô"],
}
MISREAD = {}


@pytest.fixture(scope="module", params=real.SETS)
def package(request):
    values = real.values(request.param)
    assert len(values) > 800
    return request.param, values


def test_only_garble_is_changed(package):
    _, values = package
    changed = {value: new for value in values if (new := repair_text(value)) != value}
    assert changed == {value: real.GARBLED[value] for value in values if value in real.GARBLED}


def test_hardly_any_value_is_flagged(package):
    name, values = package
    assert [value for value in values if scan_text(value).suspect] == FLAGGED.get(name, [])


def test_honest_pages_are_read_as_labelled(package):
    name, values = package
    pages = list(real.honest_pages([value for value in values if value not in real.GARBLED]))
    assert pages
    misread = [text for text, body, header in pages if decode(body, header).text != text]
    assert misread == MISREAD.get(name, [])


def test_utf8_on_their_page_spoils_no_value(package):
    _, values = package
    listed = list(real.listed_beside_utf8([v for v in values if v not in real.GARBLED]))
    assert listed
    assert [(right, read) for right, read in listed if right != read] == []
