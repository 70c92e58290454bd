"""Making a Scrapy response agree with its decoding. `apply.py` is the place to start."""
