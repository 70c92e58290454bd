"""Making the meta tags of a page that became UTF-8 say so."""

from __future__ import annotations

import re

# Each is matched whole, since what looks like a tag inside one is the page's data.
_PART = re.compile(
    rb"""<(?: !--.*?(?:-->|\Z) | !\[CDATA\[.*?(?:]]>|\Z)
    | (script|style|textarea|title|xmp)(?=[\s>])(?![^<>]{0,300}/>).*?(?:</\1|\Z)
    | [a-z] (?:[^=>]+ | =\s*"[^"]*" | =\s*'[^']*' | =)* )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
# A description or a redirect may hold `charset=` too.
_LABEL = re.compile(
    rb"""\A(<meta (?:\s+ (?!name|property|itemprop) [\w-]+ = (?:"[^"]*"|'[^']*'|[^\s"']+))*?
    \s+ (?:content=["']?\w+/[\w+]+\s*;\s*)? charset\s*=\s*["']?) [\w.:-]+""",
    re.IGNORECASE | re.VERBOSE,
)


def declare_utf8_in_meta(html: bytes) -> bytes:
    if not html.lstrip().startswith(b"<"):  # CSV or a script, served as HTML
        return html
    return _PART.sub(lambda part: _LABEL.sub(rb"\1utf-8", part[0]), html)
