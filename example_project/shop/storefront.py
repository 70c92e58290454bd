"""A small shop on loopback, in which each page has one of the web's usual encoding faults."""

import codecs
import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Page(NamedTuple):
    body: bytes
    charset: str | None  # what the Content-Type header claims
    gzipped: bool = False  # what the Content-Encoding header claims


def html(name: str, price: str, meta: str = "") -> str:
    tag = f'<meta charset="{meta}">' if meta else ""
    return f'<!DOCTYPE html><html><head>{tag}</head><h1>{name}</h1><p class="price">{price}</p>'


PAGES = {
    "honest-utf8": Page(html("Crème brûlée torch", "19,90 €").encode(), "utf-8"),
    "honest-legacy": Page(html("Чайник заварочный", "990 руб.").encode("koi8-r"), "koi8-r"),
    "says-latin1": Page(html("Cafetière à piston", "24,99 €").encode(), "iso-8859-1"),
    "says-utf8": Page(html("Großer Kochlöffel", "4,50 €", "latin1").encode("cp1252"), "utf-8"),
    "true-meta": Page(html("Żeliwny garnek", "129 zł", "cp1250").encode("cp1250"), "iso-8859-1"),
    "undeclared": Page(html("南部鉄器の急須です", "5800円").encode("shift_jis"), None),
    "bom": Page(codecs.BOM_UTF16_LE + html("Μπρίκι καφέ", "12 €").encode("utf-16-le"), None),
    "compressed": Page(gzip.compress(html("紫砂茶壶", "168元").encode("gbk")), "utf-8", True),
    "mixed": Page(
        html("Jamón ibérico", "PRICE").encode().replace(b"PRICE", "89 € señal".encode("cp1252")),
        "utf-8",
    ),
    "stored-garbled": Page(html("PÃ£o de queijo", "R$ 18").encode(), "utf-8"),
    "stored-legacy": Page(html("Ãðàôèí äëÿ âîäû", "450 RUB").encode(), "utf-8"),
    "stored-lost": Page(html("Caf\ufffd moulu", "6,20 €").encode(), "utf-8"),
    "invisible": Page(html(" Tea\u00adpot ", "1\u202f299\u200b,00\u00a0kr").encode(), "utf-8"),
}
INDEX = Page("".join(f'<a href="/{sku}">{sku}</a>' for sku in PAGES).encode(), "utf-8")
SALE = Page(html("Kettle", "£19.99").encode(), "iso-8859-1")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        page = {"": INDEX, "sale": SALE, **PAGES}.get(self.path[1:])
        if page is None:
            self.send_error(403 if self.path == "/members" else 404)
            return
        self.send_response(200)
        charset = f"; charset={page.charset}" if page.charset else ""
        self.send_header("Content-Type", "text/html" + charset)
        self.send_header("Content-Length", str(len(page.body)))
        self.send_header("Connection", "close")
        if page.gzipped:
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(page.body)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the crawl's log to the crawl."""


class Storefront(ThreadingHTTPServer):
    request_queue_size = 64


def start_storefront() -> Storefront:
    server = Storefront(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    return server
