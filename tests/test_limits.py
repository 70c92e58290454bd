import gzip
import sys

import pytest

from .crawling import PageSpider, Spider, crawl
from .server import Reply

MEGABYTE = 1024 * 1024


class Capped(Spider):
    def __init__(self, **arguments):
        import resource

        super().__init__(**arguments)
        resource.setrlimit(resource.RLIMIT_DATA, (600 * MEGABYTE, 600 * MEGABYTE))

    def parse(self, response):
        yield {"size": len(response.body), "problems": response.meta["charset"]["problems"]}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a working RLIMIT_DATA")
@pytest.mark.parametrize("limit", [10 * MEGABYTE, 1024 * MEGABYTE])
def test_gzip_bomb_under_a_memory_cap(server, limit):
    bomb = gzip.compress(bytes(64 * MEGABYTE)) * 64
    result = crawl(Capped, {"DOWNLOAD_MAXSIZE": limit}, urls=server.serve({"bomb": Reply(bomb)}))
    assert result.items[0]["size"] == len(bomb)
    assert "too-large" in result.items[0]["problems"]
    assert f"larger than DOWNLOAD_MAXSIZE ({limit} bytes)" in result.log


def test_recovery_is_skipped_above_its_limit(server):
    body = "café, ".encode() * 3000 + b"Soci\xe9t\xe9"
    urls = server.serve({"page": Reply(gzip.compress(body), "text/plain; charset=utf-8")})
    result = crawl(PageSpider, {"CHARSET_MAX_RECOVERY_SIZE": 10_000}, urls=urls)
    (page,) = result.items
    assert page["text"].decode() == body.decode(errors="replace")
    assert "recovery-skipped" in page["record"]["problems"]
    assert "larger than CHARSET_MAX_RECOVERY_SIZE (10000 bytes)" in result.log
