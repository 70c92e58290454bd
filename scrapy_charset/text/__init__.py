"""Text to text. Pure: no Scrapy, no I/O, no state. `clean.py` is the place to start."""
