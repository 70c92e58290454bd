"""The browser's labels, decoders, meta scan and detector: https://encoding.spec.whatwg.org/

frostwork is 0.x, so this is the only module that imports it.
"""

from __future__ import annotations

from frostwork import encoding as _frostwork


def _usable(name: str | None) -> str | None:
    # Browsers blank out ISO-2022-KR and HZ with "replacement". A scraper wants their text.
    return None if name is None or name == "replacement" else name.lower()


def name_of(label: str) -> str | None:
    return _usable(_frostwork.resolve_label(label))


def python_codec(encoding: str) -> str:
    """The nearest Python codec, which for an encoding outside WHATWG is itself."""
    return (name_of(encoding) and _frostwork.codec_name(encoding)) or encoding


def decode(body: bytes, encoding: str) -> str:
    return _frostwork.decode(body, encoding)


def prescan(body: bytes) -> str | None:
    return _usable(_frostwork.declared_encoding(body))


def firefox_guess(sample: bytes, country: str | None) -> str:
    url = f"http://example.{country}/" if country else None
    return _frostwork.autodetect_encoding(sample, url=url).lower()
