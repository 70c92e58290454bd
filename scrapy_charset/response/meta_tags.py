"""Making the meta tags of a page that became UTF-8 say so."""

from __future__ import annotations

import re

# Only what a head holds is passed over. Elsewhere, what looks like a tag may be the page's data.
_HEAD_PART = re.compile(
    rb"""\s+ | <!--.*?--> | <(script|style|title|noscript)\b.*?</\1\s*>
    | </?(?:!doctype|\?xml|html|head|meta|link|base)\b (?:"[^"]*"|'[^']*'|[^<>"'])* >""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
# A description or a redirect may hold `charset=` too.
_LABEL = re.compile(
    rb"""(<meta (?:\s+ (?!name|property|itemprop) [\w-]+ = (?:"[^"]*"|'[^']*'|[^\s"']+))*?
    \s+ (?:content=["']?\w+/[\w+]+\s*;\s*)? charset\s*=\s*["']?) [\w.:-]+""",
    re.IGNORECASE | re.VERBOSE,
)


def declare_utf8_in_head(html: bytes) -> bytes:
    parts, end = [], 0
    while part := _HEAD_PART.match(html, end):
        label, end = _LABEL.match(part[0]), part.end()
        parts.append(label[1] + b"utf-8" + part[0][label.end() :] if label else part[0])
    return b"".join(parts) + html[end:]
