"""A Scrapy plugin that decodes mislabelled pages correctly and cleans item text.

Only the names listed here are public. Each is imported on first use: every `scrapy` command
imports this package, and `decode` and `repair_text` must not import Scrapy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .addon import Addon
    from .decoding.resolve import decode
    from .decoding.result import Decoded
    from .middleware import CharsetMiddleware
    from .pipeline import CharsetPipeline
    from .response.saved import redecode
    from .responses import original_body
    from .text.clean import clean_text, scan_text
    from .text.repair import Repair, explain_repair, repair_text

__version__ = "0.3.20"
__all__ = [
    "Addon",
    "CharsetMiddleware",
    "CharsetPipeline",
    "Decoded",
    "Repair",
    "clean_text",
    "decode",
    "explain_repair",
    "original_body",
    "redecode",
    "repair_text",
    "scan_text",
]
_MODULES = {
    "Addon": "addon",
    "CharsetMiddleware": "middleware",
    "CharsetPipeline": "pipeline",
    "Decoded": "decoding.result",
    "clean_text": "text.clean",
    "decode": "decoding.resolve",
    "Repair": "text.repair",
    "explain_repair": "text.repair",
    "original_body": "responses",
    "redecode": "response.saved",
    "repair_text": "text.repair",
    "scan_text": "text.clean",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_MODULES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
