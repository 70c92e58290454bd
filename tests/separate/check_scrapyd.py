"""`tox -e scrapyd`: the example project, with the plugin bundled in its egg, on a real Scrapyd."""

import json
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from ..shop import PRODUCTS, products

ROOT = Path(__file__).parents[2]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def scrapyd(tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = f"http_port = {port}\npoll_interval = 0.2\nitems_dir = {tmp_path}/items\n"
    (tmp_path / "scrapyd.conf").write_text(f"[scrapyd]\nbind_address = 127.0.0.1\n{options}")
    process = subprocess.Popen([sys.executable, "-m", "scrapyd", "--pidfile="], cwd=tmp_path)
    try:
        wait_for(lambda: is_listening(port))
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as api:
            yield api
    finally:
        process.terminate()
        process.wait(60)


def build_egg(folder, setup):
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "example_project/shop", folder / "shop", ignore=ignore)
    shutil.copytree(ROOT / "scrapy_charset", folder / "scrapy_charset", ignore=ignore)
    (folder / "setup.py").write_text(setup)
    subprocess.run([sys.executable, "setup.py", "-q", "bdist_egg"], cwd=folder, check=True)
    (egg,) = folder.glob("dist/*.egg")
    return egg


def documented_setup():
    manual = (ROOT / "docs/scrapy-cloud.md").read_text(encoding="utf-8")
    return re.search(r"```python\n(from setuptools.*?)```", manual, re.S)[1]


def run_job(api, egg, folder):
    """Returns the job's log."""
    upload = {"data": {"project": "shop", "version": "1"}, "files": {"egg": egg.read_bytes()}}
    assert api.post("/addversion.json", **upload).json()["status"] == "ok"
    job = {"project": "shop", "spider": "shop", "setting": "CHARSET_CHANGES_FILE=out/changes"}
    assert api.post("/schedule.json", data=job).json()["status"] == "ok"
    wait_for(lambda: api.get("/listjobs.json").json()["finished"])
    (log,) = folder.glob("logs/shop/shop/*.log")
    return log.read_text(encoding="utf-8")


def test_only_the_egg_can_provide_the_plugin(tmp_path):
    imported = subprocess.run(
        [sys.executable, "-c", "import scrapy_charset"], cwd=tmp_path, check=False
    )
    assert imported.returncode == 1


def test_a_crawl_from_an_egg(scrapyd, tmp_path):
    egg = build_egg(tmp_path / "project", documented_setup())
    log = run_job(scrapyd, egg, tmp_path)
    assert "] ERROR" not in log, log
    (items,) = tmp_path.glob("items/shop/shop/*")
    assert products(map(json.loads, items.read_bytes().splitlines())) == PRODUCTS

    page = "from scrapy_charset.report.webpage import render; print(render({}, ''))"
    code = f"import sys; sys.path.insert(0, {str(egg)!r}); {page}"
    assert b"<script" in subprocess.check_output(
        [sys.executable, "-X", "utf8", "-c", code], cwd=tmp_path
    )


def test_an_egg_without_the_data_files_says_what_to_add(scrapyd, tmp_path):
    setup = re.sub(r" +package_data=.*\n", "", documented_setup())
    log = run_job(scrapyd, build_egg(tmp_path / "project", setup), tmp_path)
    assert re.search("ModelError: .* is missing .*package_data", log), log
