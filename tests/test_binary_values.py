"""A string that holds bytes is not garbled text, though some reading of it may look better."""

import gzip
import hashlib
import io
import json
import pickle
import random
import struct
import zlib

import pytest
from PIL import Image

from scrapy_charset import clean_text, repair_text, scan_text
from scrapy_charset.text.clean import Options, clean
from scrapy_charset.text.evidence import stated, vouched_for
from scrapy_charset.text.repair import repair

from .samples import FRENCH, RUSSIAN, misread, read_bytewise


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


def in_json(data):
    return json.dumps({"data": as_latin1(data)}, ensure_ascii=False)


@pytest.mark.parametrize("read", [as_latin1, read_bytewise, in_json])
@pytest.mark.parametrize("kind", DATA)
def test_data_is_not_repaired(kind, read):
    text = read(DATA[kind])
    assert repair_text(text) == text
    assert repair_text(text, encoding="windows-1251") == text


@pytest.mark.parametrize("read", [as_latin1, read_bytewise])
def test_digests_are_seldom_repaired(read):
    """Sixteen bytes have too few controls to tell by, and can read well by chance."""
    digests = [read(hashlib.md5(b"%d" % number).digest()) for number in range(200)]
    assert sum(repair_text(digest) != digest for digest in digests) <= 0.01 * len(digests)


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


@pytest.mark.parametrize(
    "text", ["“€”", "Price range: €€€", "Rated “A+” by the BBB", "Title ——— Author"]
)
def test_signs_are_no_noise_if_they_are_few_or_stand_among_words(text):
    assert repair_text(as_latin1(text.encode("cp1252"))) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("פֿענצטער", "cp1255"), ("旭川市神楽１条", "euc_jp"), ("АИР100S4У3", "cp1251")],
)
def test_text_that_reads_as_noise_is_repaired_if_its_encoding_is_stated(text, encoding):
    assert repair_text(as_latin1(text.encode(encoding)), encoding=encoding) == text


def test_a_stated_encoding_holds_for_what_is_left_without_the_controls():
    assert clean("\x01ïî÷òà\0x", Options(), stated("cp1251")).text == "почтаx"


@pytest.mark.parametrize("kind", ["md5", "sha1"])
def test_a_digest_that_reads_well_does_not_spoil_its_neighbours(kind):
    digests = [as_latin1(hashlib.new(kind, b"%d" % number).digest()) for number in range(400)]
    shown = vouched_for(layer for digest in digests for layer in repair(digest).layers)
    assert sum(repair(digest, shown).text != digest for digest in digests) <= 0.02 * len(digests)


@pytest.mark.parametrize("key", ["\x8c½\x05\n\x91é\x8fB", "h\x87\x01>0Ê\t?§SY«"])
def test_a_guess_at_a_string_with_controls_vouches_for_nothing(key):
    assert not vouched_for(repair(key).layers)


def test_cleaning_still_removes_what_breaks_exporters():
    assert "\0" not in clean_text(as_latin1(DATA["png"]))
