"""A string that holds bytes is not garbled text, though some reading of it may look better."""

import gzip
import hashlib
import io
import pickle
import random
import struct
import zlib

import pytest
from PIL import Image

from scrapy_charset import clean_text, repair_text, scan_text

from .samples import FRENCH, RUSSIAN, misread


def picture(kind):
    saved = io.BytesIO()
    Image.frombytes("L", (12, 12), random.Random(0).randbytes(144)).save(saved, kind)
    return saved.getvalue()


DATA = {
    "png": picture("PNG"),
    "jpeg": picture("JPEG"),
    "gif": picture("GIF"),
    "gzip": gzip.compress(FRENCH.encode(), mtime=0),
    "zlib": zlib.compress(RUSSIAN.encode() * 3),
    "a pickle that holds UTF-8": pickle.dumps({"name": FRENCH, "price": 1.5}, protocol=4),
    "numbers": struct.pack("<4i", 35406, 39658, 97753, 77207),
    "a key": random.Random(0).randbytes(256),
}


def as_latin1(data):
    return data.decode("latin-1")


def as_mysql_latin1(data):
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in data)


@pytest.mark.parametrize("read", [as_latin1, as_mysql_latin1])
@pytest.mark.parametrize("kind", DATA)
def test_data_is_not_repaired(kind, read):
    text = read(DATA[kind])
    assert repair_text(text) == text
    assert repair_text(text, encoding="windows-1251") == text


@pytest.mark.parametrize("read", [as_latin1, as_mysql_latin1])
def test_digests_are_seldom_repaired(read):
    """Sixteen bytes have too few controls to tell by, and can read well by chance."""
    digests = [read(hashlib.md5(b"%d" % number).digest()) for number in range(200)]
    assert sum(repair_text(digest) != digest for digest in digests) <= 0.03 * len(digests)


@pytest.mark.parametrize(
    "alphabet",
    [bytes(range(0xA0, 0x100)).decode("latin-1"), "".join(map(chr, range(0x410, 0x450)))],
)
def test_random_letters_stay_and_are_suspect(alphabet):
    chance = random.Random(0)
    noise = "\n".join(f"{n}{''.join(chance.choices(alphabet, k=12))}" for n in range(20_000))
    assert repair_text(noise) == noise
    assert scan_text(noise).suspect


@pytest.mark.parametrize(
    "frame",
    [
        "{}" + "\0" * 40,
        "Acme\0{}\0Paris",
        "\x01{}\0\0\0",
        "12\x01a\x02b\x03c\x01{}",
        '\x13 HYPERLINK "a.html" \x01\x14{}\x15\x07\x07',
        "{}" + " plain words" * 20 + "\0\x01",
    ],
    ids=["padded", "a list", "marked and padded", "delimited", "a Word field", "a few strays"],
)
@pytest.mark.parametrize("garbled", ["CafetiÃ¨re", "×àéíèê ñî ñâèñòêîì", "it\x92s"])
def test_text_with_controls_is_still_repaired(frame, garbled):
    mended = repair_text(garbled)
    assert mended != garbled
    assert repair_text(frame.format(garbled)) == frame.format(mended)


def test_an_ornament_that_is_valid_utf8_is_no_noise():
    face = "┌∩┐(◣_◢)┌∩┐"
    assert repair_text(f"é {misread(face)}") == f"é {face}"


def test_a_few_signs_are_no_noise():
    assert repair_text("\x93\x80\x94") == "“€”"


def test_cleaning_still_removes_what_breaks_exporters():
    assert "\0" not in clean_text(as_latin1(DATA["png"]))
