import os
from pathlib import Path

import pytest
from hypothesis import settings
from sqlmodel import SQLModel

from core.store.engine import create_engine
from core.store.transactions import Store

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("quick")


@pytest.fixture
def shared_data():
    """The folder of real files, which is no part of the project."""
    folder = Path(os.environ.get("SHARED_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the folder of real files; set SHARED_DATA")
    return folder


@pytest.fixture
async def store(tmp_path):
    import core.delivery.conversation
    import core.people.tables  # noqa: F401

    engine = create_engine(f"sqlite+aiosqlite:///{tmp_path}/kayley.db")
    writer = await engine.connect()
    await writer.run_sync(SQLModel.metadata.create_all)
    await writer.commit()
    store = Store(engine, writer)
    yield store
    await store.close()
