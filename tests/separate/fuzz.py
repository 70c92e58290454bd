"""`tox -e fuzz`: coverage-guided fuzzing. Turn each finding into a test."""

import sys

import atheris

with atheris.instrument_imports(include=["scrapy_charset"]):
    from scrapy_charset import clean_text, decode
    from scrapy_charset.decoding import sampling

LABELS = ["", "utf-8", "latin1", "gbk", "shift_jis", "utf-16", "iso-2022-jp", "iso-2022-kr", "hz"]


def check(data):
    provider = atheris.FuzzedDataProvider(data)
    label, repeats = provider.PickValueInList(LABELS), provider.PickValueInList([1, 1, 1, 300])
    header = b"text/html; charset=" + label.encode() + provider.ConsumeBytes(24 * (not label))
    body = provider.ConsumeBytes(len(data))

    decode(body * repeats, header).text.encode()
    assert b"".join(sampling.blocks(body * repeats)) == body * repeats
    assert len(sampling.sample(body * repeats, body, without_utf8=True)) < 2 * sampling.SAMPLE_SIZE
    for text in (body.decode("cp1252", "ignore"), body.decode("utf-8", "ignore")):
        cleaned = clean_text(text)
        assert clean_text(cleaned) == cleaned


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
