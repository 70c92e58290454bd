"""`tox -e playwright`: a real Chromium against the example's storefront."""

import json
import shutil
import sys

from ..compared import site
from ..crawling import ASYNCIO, ROOT, Spider, crawl, page_name
from ..shop import PRODUCTS
from ..test_compare import compare, make_project

BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


class Rendering(Spider):
    meta = {"playwright": True}

    def parse(self, response):
        name = response.css("h1::text").get()
        yield {
            "page": page_name(response),
            "name": name,
            "as_read": name.encode(),
            "rendered": "playwright" in response.flags,
        }


def playwright_settings():
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    assert browser, "Chromium is not on PATH"
    return {
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": browser, "args": BROWSER_FLAGS},
        "TWISTED_REACTOR": ASYNCIO,
        "CONCURRENT_REQUESTS": 2,
    }


def test_rendered_pages():
    sys.path.insert(0, str(ROOT / "example_project"))
    from shop.storefront import start_storefront

    settings = playwright_settings()
    with start_storefront() as shop:
        urls = [f"http://127.0.0.1:{shop.server_port}/{sku}" for sku in PRODUCTS]
        stock = crawl(Rendering, {**settings, "ADDONS": {}}, urls=urls).pages
        pages = crawl(Rendering, settings, urls=urls).pages
        shop.shutdown()

    assert all(pages[sku]["rendered"] and pages[sku]["encoding_used"] for sku in PRODUCTS)
    # The browser's text is not decoded a second time...
    assert [pages[sku]["as_read"] for sku in PRODUCTS] == [
        stock[sku]["as_read"] for sku in PRODUCTS
    ]
    # ...and the mojibake that it baked in is repaired in the item.
    assert stock["says-latin1"]["name"].startswith("CafetiÃ¨re")
    for sku in (
        "says-latin1",
        "stored-garbled",
        "honest-utf8",
        "honest-legacy",
        "bom",
        "invisible",
    ):
        assert pages[sku]["name"] == PRODUCTS[sku][0]
    assert "\ufffd" in pages["says-utf8"]["name"]  # the browser has thrown these bytes away


COMPARED = """
class Rendered(compared.Base):
    name = "rendered"
    page = "mislabelled"

    def requests(self):
        return (request.replace(meta={"playwright": True}) for request in super().requests())

    def parse(self, response):
        yield {"name": response.css("h1::text").get(), "flags": response.flags}
"""


def test_compare_renders_a_page_once(server, tmp_path):
    server.serve(site())
    make_project(tmp_path, COMPARED, **playwright_settings())
    run = compare("rendered", "--json", "-a", f"site={server.url}", cwd=tmp_path)
    (row,) = json.loads(run.stdout)["spiders"]
    assert row["kinds"] == {"repaired": 1, "trimmed": 1}  # not "decoded": the browser did that
    assert server.paths.count("/mislabelled?rendered") == 1
