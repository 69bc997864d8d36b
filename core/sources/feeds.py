"""News from RSS and Atom feeds."""

import asyncio
from datetime import timedelta

from core.limits import FEED_BYTES, MB
from core.sources.addresses import web_address
from core.sources.results import Feed, Item
from core.sources.web import Source, Web

__all__ = ["Feed", "Item", "feed_address", "read_feed"]

FEED = Source("The feed", timedelta(minutes=30), FEED_BYTES, one_server=False)

_PARSER = "core.sources.syndication:parse_feed"
_SMALL_BYTES = MB // 16


def feed_address(text: str) -> str:
    """The address to store, from what the person pasted. Raises `Problem`."""
    return web_address(text, "paste an RSS or Atom address, such as https://example.org/feed.xml")


async def read_feed(web: Web, url: str) -> Feed:
    """The feed's newest items. Only the operator's own feeds may be on a private host."""
    trusted = url in web.config.feeds

    async def parse(body: bytes) -> Feed:
        if trusted and len(body) <= _SMALL_BYTES:  # parsed in less time than a process starts
            return await asyncio.to_thread(_parse_here, body, url)
        feed: Feed = await web.workers.run(FEED.name, _PARSER, body, url)
        return feed

    return await web.read(FEED, url, parse, trusted=trusted)


def _parse_here(body: bytes, url: str) -> Feed:
    from core.sources.syndication import parse_feed

    return parse_feed(body, url)
