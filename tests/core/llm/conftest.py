from datetime import UTC, datetime

import pytest

import core.llm.tables  # noqa: F401
from core import config
from core.clock import ManualClock
from core.llm.model import Model
from tests.wire.model import KEY, ModelServer
from tests.wire.serve import serve


@pytest.fixture
def clock():
    return ManualClock(datetime(2027, 3, 13, 20, tzinfo=UTC))


@pytest.fixture
def server():
    return ModelServer(key=KEY, name="small")


@pytest.fixture(params=["gemini", "openai"])
def provider(request):
    return request.param


@pytest.fixture
async def make_model(provider, server, store, clock):
    made = []
    async with serve(server) as url:

        def make(**settings):
            address = url if provider == "gemini" else f"{url}/v1"
            usual = {"provider": provider, "name": "small", "api_key": KEY, "base_url": address}
            made.append(Model(config.Model(**usual | settings), store, clock))
            return made[-1]

        yield make
        for model in made:
            await model.close()
    assert server.violations == []


@pytest.fixture
def model(make_model):
    return make_model()
