import json
import os
import re
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import pytest

from .crawling import ROOT, scrapy_command
from .shop import PRODUCTS, products

PROJECT = ROOT / "example_project"


def test_crawl(tmp_path):
    run = scrapy_command("crawl", "shop", "-O", tmp_path / "items.jsonl", cwd=PROJECT)
    assert run.returncode == 0
    lines = (tmp_path / "items.jsonl").read_bytes().splitlines()
    assert products(map(json.loads, lines)) == PRODUCTS


def test_demo_shows_the_comparison_and_both_readings(tmp_path):
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    output = subprocess.check_output(
        [sys.executable, PROJECT / "demo.py"], env=environment, cwd=tmp_path, timeout=300
    )
    assert re.findall(r"^(\w+ \w+)  +(\w+)  +\d", output.decode(), re.M) == [
        ("look first", "sale"),
        ("not checked", "members"),
        ("fixes text", "shop"),
        ("nothing changes", "names"),
    ]
    assert '"before":"19.99","after":"9.99"' in (tmp_path / "compare.html").read_text("utf-8")
    assert b"says-utf8: read as gbk" not in output  # though the euro sign is one byte in both
    (line,) = (line for line in output.decode().splitlines() if line.startswith("says-latin1"))
    assert line.index("CafetiÃ¨re") < line.index("Cafetière") < line.index("utf-8 (detected)")


def through_the_entry_point(tmp_path, from_the_form):
    """Run the example as Scrapy Cloud does. Returns a reader of what the job sent."""
    fifo, received = tmp_path / "fifo", []
    os.mkfifo(fifo)
    reader = threading.Thread(target=lambda: received.append(fifo.read_bytes()), daemon=True)
    reader.start()
    environment = {
        **os.environ,
        "PYTHONPATH": str(PROJECT),
        "SCRAPY_SETTINGS_MODULE": "shop.settings",
        "SHUB_FIFO_PATH": str(fifo),
        "SHUB_JOBKEY": "1/2/3",
        "SHUB_JOB_DATA": json.dumps({"key": "1/2/3", "spider": "shop", "auth": "x"}),
        "SHUB_SETTINGS": json.dumps({"project_settings": from_the_form}),
    }
    start_crawl = Path(sysconfig.get_path("scripts"), "start-crawl")
    subprocess.run([start_crawl], cwd=tmp_path, env=environment, timeout=120, check=True)
    reader.join(10)

    def messages(kind):
        return [json.loads(line[4:]) for line in received[0].splitlines() if line[:3] == kind]

    return messages


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="the entry point writes to a named pipe")
def test_scrapy_cloud_entry_point(tmp_path):
    messages = through_the_entry_point(
        tmp_path, {"CHARSET_SKIP_FIELDS": "sku", "CHARSET_TRIM": "1"}
    )
    assert products(messages(b"ITM")) == PRODUCTS
    assert {item["_type"] for item in messages(b"ITM")} == {"Product"}
    stats = messages(b"STA")[-1]["stats"]
    assert (stats["charset/mixed"], stats["charset/strings/repaired"]) == (1, 2)
    assert any("really was" in entry["message"] for entry in messages(b"LOG"))
