"""Bytes to text. Pure: no Scrapy, no I/O, no state. `resolve.py` is the place to start."""
