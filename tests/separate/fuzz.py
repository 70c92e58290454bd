"""`tox -e fuzz`: coverage-guided fuzzing. Turn each finding into a test."""

import sys

import atheris

with atheris.instrument_imports(include=["scrapy_charset"]):
    from scrapy_charset import clean_text, decode
    from scrapy_charset.decoding import resolve, splitting  # noqa: F401
    from scrapy_charset.text import clean  # noqa: F401

LABELS = ["", "utf-8", "latin1", "gbk", "shift_jis", "utf-16", "iso-2022-jp", "iso-2022-kr", "hz"]
# Coverage is blind inside native code and regular expressions, so it never spells these itself.
PIECES = [
    b"",
    b"<meta",
    b"<meta charset=",
    b"<?xml ",
    b"<!--",
    b"<script>",
    b"\x1f\x8b\x08",
    b"\x1b$B",
]


def check(data):
    provider = atheris.FuzzedDataProvider(data)
    label, repeats = provider.PickValueInList(LABELS), provider.PickValueInList([1, 1, 1, 300])
    header = b"text/html; charset=" + label.encode() + provider.ConsumeBytes(24 * (not label))
    first, last = provider.PickValueInList(PIECES), provider.PickValueInList(PIECES)
    body = provider.ConsumeBytes(len(data))

    decode(first + body * repeats + last, header).text.encode()
    assert b"".join(splitting.blocks(body * repeats)) == body * repeats
    for text in (body.decode("cp1252", "ignore"), body.decode("utf-8", "ignore")):
        cleaned = clean_text(text)
        assert clean_text(cleaned) == cleaned


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
