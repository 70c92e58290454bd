"""advertools, whose spider spreads `response.meta` beside a `charset` of its own."""

import json
import os
import sys
from pathlib import Path

import advertools

from ..crawling import BASE_SETTINGS
from ..samples import RUSSIAN, labelled
from ..server import Reply


def test_every_page_is_kept_with_its_own_charset_column(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    page = f'<meta charset="utf-8"><title>{RUSSIAN}</title><a href="b">b</a>'
    reply = Reply(page.encode("cp1251"), labelled("utf-8"))
    start, _ = server.serve({"a": reply, "b": reply})
    settings = {**BASE_SETTINGS, "CLOSESPIDER_TIMEOUT": 60, "ROBOTSTXT_OBEY": False}
    output = tmp_path / "pages.jl"
    advertools.crawl(
        start, str(output), True, allowed_domains=["127.0.0.1"], custom_settings=settings
    )
    rows = map(json.loads, output.read_text(encoding="utf-8").splitlines())
    assert [(row["title"], row["charset"], row["encoding_used"]) for row in rows] == [
        (RUSSIAN, "utf-8", "windows-1251 (detected)")
    ] * 2
