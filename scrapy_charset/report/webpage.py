"""The report as one self-contained page. Its script shows every scraped string as a text node."""

from __future__ import annotations

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

from .summary import VERDICT_OF, VERDICTS


def render(result: dict[str, Any]) -> str:
    page, style, script = (
        files(__package__).joinpath(f"webpage.{kind}").read_text(encoding="utf-8")
        for kind in ("html", "css", "js")
    )
    data = {**result, "verdicts": VERDICTS, "verdict_of": VERDICT_OF, "malformed_lines": None}
    return Template(page).substitute(
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
