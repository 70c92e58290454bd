"""`tox -e install`: the example crawl, outside the checkout. Tests the last commit."""

import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from ..shop import PRODUCTS, products

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_example_crawl(origin, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    python = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    requirement = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        build = [python, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, requirement]
        subprocess.run(build, check=True)
        (requirement,) = tmp_path.glob("*.whl")
    subprocess.run([python, "-m", "pip", "install", "-q", requirement], check=True)
    project = shutil.copytree(ROOT / "example_project", tmp_path / "project")

    scrapy = [python, "-m", "scrapy"]
    subprocess.run([*scrapy, "crawl", "shop", "-O", "items.jsonl"], cwd=project, check=True)
    lines = (project / "items.jsonl").read_bytes().splitlines()
    assert products(map(json.loads, lines)) == PRODUCTS
    scan = subprocess.run([*scrapy, "charset", "scan", "items.jsonl"], cwd=project, check=False)
    assert scan.returncode == 1  # the one product whose text the shop itself has lost
    (project / "empty").touch()
    subprocess.run([*scrapy, "charset", "report", "empty", "--html", "a"], cwd=project, check=True)
    assert list((tmp_path / "env").rglob("scrapy_charset/language/CREDITS.txt"))
    assert list((tmp_path / "env").rglob("scrapy_charset/py.typed"))
