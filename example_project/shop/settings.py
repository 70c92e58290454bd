BOT_NAME = "shop"
SPIDER_MODULES = ["shop.spiders"]

# The only line that scrapy-charset needs.
ADDONS = {"scrapy_charset.Addon": 100}

FEED_EXPORT_ENCODING = "utf-8"
COOKIES_ENABLED = False
REMOTE_CONTROL_ENABLED = False
TELNETCONSOLE_ENABLED = False
