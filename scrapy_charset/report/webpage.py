"""The report as one self-contained page. Its script shows every scraped string as a text node."""

from __future__ import annotations

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

from .verdicts import KINDS, LABELS, MEANINGS, VERDICTS

_SCRIPTS = ("webpage.text.js", "webpage.js")


def render(result: dict[str, Any], listing: str) -> str:
    """*listing* is the command that lists every change of the spider that is named after it."""
    data = {
        **result,
        "malformed_lines": None,
        "listing": listing,
        "verdicts": [{"name": v, "label": LABELS[v], "meaning": MEANINGS[v]} for v in VERDICTS],
        "legend": {name: kind._asdict() for name, kind in KINDS.items()},
    }
    script = "".join(map(_read, _SCRIPTS))
    return Template(_read("webpage.html")).substitute(
        style=_read("webpage.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
