"""Scrapy signals for pages and items that need a look. Connect with `crawler.signals.connect`."""

# Arguments: response, request, decoded, spider.
# A handler may return a Request to send instead, or raise IgnoreRequest.
page_troubled = object()

# Arguments: item, response, problems, spider. A handler may raise DropItem.
item_troubled = object()
