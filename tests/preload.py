"""Imported once by the process that crawls and commands are forked from.

Imports take longer than most crawls. None of these installs a reactor.
"""

from contextlib import suppress
from importlib import import_module

from scrapy.settings import default_settings

import scrapy_charset

MODULES = [
    *(
        "pytest",
        "attrs",
        "pydantic",
        "sqlalchemy.orm",
        "twisted.web.client",
        "twisted.conch.telnet",
    ),
    *("scrapy.cmdline", "scrapy.crawler", "scrapy.core.engine", "scrapy.core.scheduler"),
    *("scrapy.core.downloader.handlers.http11", "scrapy.exporters", "scrapy.loader"),
    *("scrapy_charset.addon", "scrapy_charset.commands.repair", "scrapy_charset.commands.scan"),
]
for setting in ("DOWNLOADER_MIDDLEWARES_BASE", "EXTENSIONS_BASE", "SPIDER_MIDDLEWARES_BASE"):
    MODULES += [path.rpartition(".")[0] for path in getattr(default_settings, setting)]
MODULES.remove("scrapy.extensions.telnet")  # on Twisted 24, it does install a reactor
for name in MODULES:
    with suppress(ImportError):
        import_module(name)
scrapy_charset.decode("thé à côté".encode("cp1252"))
scrapy_charset.clean_text("thÃ©\u200b 茶")
