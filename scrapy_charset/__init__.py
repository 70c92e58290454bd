"""A Scrapy plugin that decodes mislabelled pages correctly and cleans item text.

Only the names listed here are public.
"""

from .addon import Addon
from .decoding.resolve import decode
from .decoding.result import Decoded
from .middleware import CharsetMiddleware
from .pipeline import CharsetPipeline
from .responses import original_body
from .text.clean import clean_text, scan_text
from .text.repair import repair_text

__all__ = [
    "Addon",
    "CharsetMiddleware",
    "CharsetPipeline",
    "Decoded",
    "clean_text",
    "decode",
    "original_body",
    "repair_text",
    "scan_text",
]
