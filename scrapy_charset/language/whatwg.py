"""The browser's labels, decoders and guess: https://encoding.spec.whatwg.org/

frostwork is 0.x and native, so this is the only module that imports it.
"""

from __future__ import annotations

_NEEDED = ("autodetect_encoding", "codec_name", "decode", "resolve_label")

try:
    from frostwork import encoding as _frostwork

    for _name in _NEEDED:
        getattr(_frostwork, _name)
except (ImportError, AttributeError) as error:
    raise ImportError(
        f"scrapy-charset cannot use the installed frostwork ({error}). "
        "Upgrade scrapy-charset, or install frostwork 0.2.2"
    ) from error


def is_panic(error: BaseException) -> bool:
    """Rust's panics are no `Exception`, and each extension has a class of its own for them."""
    return type(error).__name__ == "PanicException"


def name_of(label: str) -> str | None:
    name = _frostwork.resolve_label(label)
    # Browsers blank out ISO-2022-KR and HZ with "replacement". A scraper wants their text.
    return None if name is None or name == "replacement" else name.lower()


def python_codec(encoding: str) -> str:
    """The nearest Python codec, which for an encoding outside WHATWG is itself."""
    return (name_of(encoding) and _frostwork.codec_name(encoding)) or encoding


def decode(body: bytes, encoding: str) -> str:
    try:
        return _frostwork.decode(body, encoding)
    except BaseException as error:
        if not is_panic(error):
            raise
        return body.decode(python_codec(encoding), "replace")


def guess(body: bytes, url: str | None) -> str | None:
    """Firefox's, for a page without labels. Scrapy makes the same from 2.20."""
    url = url and url.encode(errors="replace").decode()  # a file's name can hold a lone surrogate
    try:
        return _frostwork.autodetect_encoding(body, url=url).lower()
    except BaseException as error:
        if not is_panic(error):
            raise
        return None
