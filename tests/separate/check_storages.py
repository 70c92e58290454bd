"""`tox -e neighbours`: the two files on moto's S3 and by FTP; Spidermon; scrapy-redis."""

import json
import select
import socket
import threading

import boto3
import pytest
from moto.server import ThreadedMotoServer
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.servers import FTPServer

from ..crawling import Spider, crawl
from ..test_compare import compare, make_project
from ..test_example import through_the_entry_point

SECRET = "s3cr3t-pa55"


class Garbled(Spider):
    def parse(self, response):
        yield {"name": "CafÃ©"}
        yield {"name": "Caf\ufffd"}


@pytest.fixture
def s3():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    keys = {"aws_access_key_id": "key", "aws_secret_access_key": SECRET, "region_name": "us-east-1"}
    client = boto3.client("s3", endpoint_url=url, **keys)
    client.create_bucket(Bucket="audits")
    yield client, {"AWS_ENDPOINT_URL": url, **{name.upper(): v for name, v in keys.items()}}
    server.stop()


def stored(client, prefix):
    (entry,) = client.list_objects(Bucket="audits", Prefix=prefix)["Contents"]
    body = client.get_object(Bucket="audits", Key=entry["Key"])["Body"].read()
    return [json.loads(line) for line in body.splitlines()]


def test_s3(server, s3):
    client, settings = s3
    del settings["AWS_SECRET_ACCESS_KEY"]  # Scrapy itself would log this setting
    settings["CHARSET_CHANGES_FILE"] = f"s3://key:{SECRET}@audits/%(name)s/changes-%(time)s.jsonl"
    settings["CHARSET_REPORT_FILE"] = f"s3://key:{SECRET}@audits/%(name)s/pages.jsonl"
    url = f"{server.url}/"
    assert SECRET not in crawl(Garbled, settings, urls=[url]).log
    _, *changes, last = stored(client, "test/changes-20")
    assert [line["kinds"] for line in changes] == [["repaired"], ["lost"]]
    assert last["closed"]["items"] == 2
    assert [line["url"] for line in stored(client, "test/pages")] == [url]


def test_s3_through_scrapy_clouds_entry_point(s3, tmp_path):
    client, settings = s3
    settings |= {"CHARSET_AUDIT": "True", "CHARSET_CHANGES_FILE": "s3://audits/cloud/%(name)s"}
    through_the_entry_point(tmp_path, settings)
    assert ["decoded"] in [line["kinds"] for line in stored(client, "cloud/shop")]


@pytest.fixture
def ftp(tmp_path):
    class Handler(FTPHandler):
        authorizer = DummyAuthorizer()
        auth_failed_timeout = 0

    Handler.authorizer.add_user("scraper", SECRET, str(tmp_path), perm="elradfmw")
    server = FTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    yield server.address[1]
    server.close_all()


def test_ftp(server, ftp, tmp_path):
    uri = f"ftp://scraper:{SECRET}@127.0.0.1:{ftp}/%(name)s/changes.jsonl"
    assert SECRET not in crawl(Garbled, {"CHARSET_CHANGES_FILE": uri}, urls=[server.url]).log
    assert len((tmp_path / "test/changes.jsonl").read_bytes().splitlines()) == 4


def test_a_failed_upload_is_logged_without_credentials(server, ftp):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings = {
            "CHARSET_CHANGES_FILE": f"ftp://scraper:{SECRET}-wrong@127.0.0.1:{ftp}/a",
            "CHARSET_REPORT_FILE": f"ftp://scraper:{SECRET}@127.0.0.1:{closed.getsockname()[1]}/b",
        }
        result = crawl(Garbled, settings, urls=[server.url], errors=True)
    assert (len(result.items), result.stats["finish_reason"]) == (2, "finished")
    assert result.log.count("ftp://***@127.0.0.1") == result.charset_stats["errors"] == 2
    assert SECRET not in result.log


@pytest.mark.parametrize(("share", "fails"), [("0.4", True), ("0.5", False)])
def test_spidermon(server, share, fails):
    settings = {
        "SPIDERMON_ENABLED": True,
        "EXTENSIONS": {"spidermon.contrib.scrapy.extensions.Spidermon": 500},
        "SPIDERMON_SPIDER_CLOSE_MONITORS": ["scrapy_charset.monitors.CharsetMonitorSuite"],
        "CHARSET_MAX_TROUBLED_SHARE": share,
    }
    log = crawl(Garbled, settings, urls=[server.url], errors=fails).log
    assert "2 monitors in" in log
    assert ("1 of 2 items hold lost or suspect text" in log) == fails


@pytest.mark.parametrize(("moment", "sees_it"), [("SPIDER_CLOSE", False), ("ENGINE_STOP", True)])
def test_spidermon_sees_a_failed_upload_once_the_engine_stops(server, ftp, moment, sees_it):
    settings = {
        "SPIDERMON_ENABLED": True,
        "EXTENSIONS": {"spidermon.contrib.scrapy.extensions.Spidermon": 500},
        f"SPIDERMON_{moment}_MONITORS": ["scrapy_charset.monitors.CharsetMonitorSuite"],
        "CHARSET_CHANGES_FILE": f"ftp://scraper:wrong@127.0.0.1:{ftp}/a",
    }
    log = crawl(Garbled, settings, urls=[server.url], errors=True).log
    assert "2 monitors in" in log
    assert ("charset/errors is 1, over CHARSET_MAX_ERRORS" in log) == sees_it


VALIDATED = """
class Validated(compared.Base):
    name = "validated"
"""


def test_compare_checks_spidermons_validation_and_runs_no_monitor(server, tmp_path):
    schema = {"properties": {"name": {}}, "additionalProperties": False}
    make_project(
        tmp_path,
        VALIDATED,
        SPIDERMON_ENABLED=True,
        EXTENSIONS={"spidermon.contrib.scrapy.extensions.Spidermon": 500},
        SPIDERMON_SPIDER_CLOSE_MONITORS=["scrapy_charset.monitors.CharsetMonitorSuite"],
        ITEM_PIPELINES={"spidermon.contrib.scrapy.pipelines.ItemValidationPipeline": 800},
        SPIDERMON_VALIDATION_SCHEMAS=[schema],
        SPIDERMON_VALIDATION_DROP_ITEMS_WITH_ERRORS=True,
    )
    run = compare("--all", "--pipelines", "-L", "INFO", "-a", f"site={server.url}", cwd=tmp_path)
    assert b"1 item lost" in run.stdout
    assert b'set CHARSET_FIELD = ""' in run.stdout
    assert (b"Spider closed" in run.stderr, b"monitors in" in run.stderr) == (True, False)


QUEUED = """
from scrapy_redis.spiders import RedisSpider

class Queued(RedisSpider):
    name = "queued"
"""


def test_compare_leaves_a_shared_queue_of_start_urls_alone(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as redis:
        make_project(tmp_path, QUEUED, REDIS_URL=f"redis://127.0.0.1:{redis.getsockname()[1]}")
        run = compare("queued", "--timeout", 5, cwd=tmp_path)
        assert select.select([redis], [], [], 0)[0] == []
    assert (run.returncode, b"would use up the start URLs" in run.stdout) == (1, True)
