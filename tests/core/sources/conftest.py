import socket
from datetime import UTC, datetime

import pytest
from aiohttp.abc import AbstractResolver

from core.clock import ManualClock
from core.sources.web import Web
from tests.wire.serve import serve
from tests.wire.sources import SourcesServer


class LoopbackResolver(AbstractResolver):
    """Every name leads to this machine, but for those under .invalid."""

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if host.endswith(".invalid"):
            raise socket.gaierror
        found = {"hostname": host, "host": "127.0.0.1", "port": port, "family": socket.AF_INET}
        return [found | {"proto": 0, "flags": 0}]

    async def close(self):
        pass


@pytest.fixture
def clock():
    return ManualClock(datetime(2027, 3, 26, 9, tzinfo=UTC))


@pytest.fixture
def server(clock):
    return SourcesServer(clock)


@pytest.fixture
async def url(server):
    async with serve(server) as url:
        yield url


@pytest.fixture
def home(url):
    """The same server, under the one name that people's addresses may use."""
    return url.replace("127.0.0.1", "home.test")


@pytest.fixture
async def make_web(server, url, clock):
    made = []

    def make(timeout=15, **settings):
        config = server.config(url, private_hosts=["home.test"], **settings)
        made.append(Web(config, clock, LoopbackResolver(), timeout=timeout))
        return made[-1]

    yield make
    for web in made:
        await web.close()


@pytest.fixture
def web(make_web):
    return make_web()
