"""Connections to a service that is called all day."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp


def open_session(url: str) -> aiohttp.ClientSession:
    """A session for `url`'s host, in which no request waits for another's connection.

    The proxy variables are read once: aiohttp's `trust_env` reads them, and .netrc, in a thread
    for every request.
    """
    address = urlsplit(url)
    proxy = None if proxy_bypass(address.netloc) else getproxies().get(address.scheme)
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        proxy=proxy if proxy is None or "://" in proxy else f"http://{proxy}",
    )
