import asyncio
import logging
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, make_url, text
from sqlalchemy.exc import IntegrityError
from sqlmodel import SQLModel, select

import migrations
from core import lanes
from core.clock import SystemClock
from core.delivery.inbox import Inbox
from core.people.access import Server
from core.people.audit import Audit
from core.store import backups, schema
from core.store.engine import create_engine, sqlite_path
from core.store.opening import connection, open_store
from core.store.transactions import StoreError
from core.text import Problem
from tests.databases import scratch_database
from tests.world import World


async def test_the_migrations_give_exactly_the_tables_that_the_code_has(database_url):
    def differences(connected):
        schema.migrate(connected)
        assert schema.revision(connected) == schema.HEAD
        return compare_metadata(MigrationContext.configure(connected), SQLModel.metadata)

    async with connection(create_engine(database_url)) as connected:
        assert await connected.run_sync(differences) == []


async def test_a_job_that_fails_takes_none_of_its_batch_with_it(store):
    def add(key, db):
        db.add(Server(key=key))
        db.flush()
        return 1 / len(key)

    jobs = [store.run(lambda db, key=key: add(key, db)) for key in ("a", "", "b")]
    first, failed, last = await asyncio.gather(*jobs, return_exceptions=True)
    assert (first, type(failed), last) == (1, ZeroDivisionError, 1)
    assert sorted(await store.run(lambda db: db.exec(select(Server.key)).all())) == ["a", "b"]


async def test_a_commit_that_fails_leaves_nothing_behind_and_the_next_one_works(store):
    def orphan(db):
        db.add(Server(key="never"))
        db.exec(text("INSERT INTO late VALUES ('nobody')"))

    checked_at_commit = "key TEXT REFERENCES server (key) DEFERRABLE INITIALLY DEFERRED"
    await store.run(lambda db: db.exec(text(f"CREATE TABLE late ({checked_at_commit})")))
    with pytest.raises(IntegrityError):
        await store.run(orphan)
    await store.run(lambda db: db.add(Server(key="next")))
    assert await store.run(lambda db: db.exec(select(Server.key)).all()) == ["next"]


async def test_a_newer_schema_is_refused(database_url):
    store = await open_store(database_url, SystemClock())
    await store.run(lambda db: db.exec(text("UPDATE alembic_version SET version_num = '9999'")))
    await store.close()
    with pytest.raises(Problem, match="newer Kayley"):
        await open_store(database_url, SystemClock())


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Gives the package one more migration, with the body that the test supplies."""

    def release(body):
        copy = shutil.copytree(migrations.__path__[0], tmp_path / "migrations")
        (copy / "versions" / "9000_next.py").write_text(
            "import sqlalchemy as sa\nfrom alembic import op\n"
            f"revision, down_revision = '9000', '{schema.HEAD}'\ndef upgrade():\n    {body}\n"
        )
        monkeypatch.setattr(schema, "SCRIPTS", str(copy))
        monkeypatch.setattr(schema, "REVISIONS", [*schema.REVISIONS, "9000"])
        monkeypatch.setattr(schema, "HEAD", "9000")

    return release


async def test_a_migration_is_preceded_by_a_backup_that_lasts_a_week(world, ann, next_release):
    await ann.say("worth keeping")
    await world.stop()
    recreate = "always" if sqlite_path(world.services.config.database_url) else "auto"
    next_release(
        f"with op.batch_alter_table('person', recreate='{recreate}') as person: "
        "person.add_column(sa.Column('extra', sa.String()))"
    )
    await world.start()
    assert (await ann.data())["turns"][0]["text"] == "worth keeping"
    (backup,) = backups.folder(world.services.config.database_url).iterdir()
    for days, kept in (6, True), (2, False):
        world.clock.at += timedelta(days=days)
        await world.during(world.companion.tick())
        assert backup.exists() == kept


async def test_a_migration_that_fails_changes_nothing(database_url, next_release):
    await (await open_store(database_url, SystemClock())).close()
    next_release("op.create_table('half', sa.Column('x', sa.Integer())); 1 / 0")
    for _ in range(2):  # were the table left behind, the second try would fail on that
        with pytest.raises(ZeroDivisionError):
            await open_store(database_url, SystemClock())


@pytest.mark.sqlite
async def test_a_second_process_is_refused_on_sqlite(store, database_url):
    with pytest.raises(Problem, match="Another Kayley process"):
        await open_store(database_url, SystemClock())


@pytest.mark.postgres
async def test_a_second_process_stands_by_on_postgres_and_takes_over(store, database_url, caplog):
    standby = asyncio.create_task(open_store(database_url, SystemClock()))
    while "standing by" not in caplog.text:
        await asyncio.sleep(0.01)
    with pytest.raises(StoreError):
        await store.run(
            lambda db: db.exec(select(func.pg_terminate_backend(func.pg_backend_pid())))
        )
    await (await asyncio.wait_for(standby, 10)).close()
    assert store.lost.is_set()
    with pytest.raises(StoreError):  # the first can't write on without the lock
        await store.run(lambda db: db.add(Server(key="a")))


@pytest.mark.postgres
async def test_a_connection_lost_in_a_shared_commit_is_not_reopened_without_the_lock(store):
    end_it = select(func.pg_terminate_backend(func.pg_backend_pid()))
    jobs = (lambda db: db.add(Server(key="a")), lambda db: db.exec(end_it))
    outcomes = await asyncio.gather(*map(store.run, jobs), return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [StoreError, StoreError]
    assert store.lost.is_set()


@pytest.mark.sqlite
async def test_on_a_full_disk_nothing_is_acknowledged_and_she_recovers(world, ann):
    async def limit(pages):
        await world.services.store.run(lambda db: db.exec(text(f"PRAGMA max_page_count={pages}")))

    await limit(1)
    polls = len(world.telegram.called("getUpdates"))
    for n in range(10):
        world.telegram.say(101, f"message {n} " + "x" * 4000)
    await world.telegram.until(lambda: len(world.telegram.called("getUpdates")) >= polls + 2)
    assert len(world.telegram.pending) == 10
    await limit(10**6)
    await world.model.until(lambda: world.model.prompts and "message 9" in world.prompt)
    await world.settle()
    assert sum(not turn["hers"] for turn in (await ann.data())["turns"]) == 10


@pytest.mark.sqlite
@pytest.mark.parametrize("line", ["hello there", "/surprise tips"])
async def test_an_answer_that_cannot_be_stored_is_kept_and_not_paid_for_again(
    world, ann, line, monkeypatch
):
    async def writable(can):
        await world.services.store.run(lambda db: db.exec(text(f"PRAGMA query_only={not can}")))

    monkeypatch.setattr(lanes, "OUTAGE_SECONDS", 0.01)
    before = len(world.telegram.to(101))
    world.model.hold()
    await world.stored(lambda: world.telegram.say(101, line))
    await world.model.until(lambda: world.model.prompts)
    await writable(False)
    failed = asyncio.Event()
    monkeypatch.setattr(
        logging.getLogger("core.store.transactions"), "error", lambda *_: failed.set()
    )
    world.model.release()
    await failed.wait()
    await writable(True)
    await world.telegram.until(lambda: len(world.telegram.to(101)) > before)
    assert len(world.model.prompts) == 1


@pytest.mark.sqlite
async def test_a_damaged_file_is_the_fault_of_the_database_and_not_of_the_work(database_url):
    await (await open_store(database_url, SystemClock())).close()
    path = sqlite_path(database_url)
    with closing(sqlite3.connect(path)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'server'").fetchone()
    content = bytearray(path.read_bytes())
    content[(page - 1) * 4096 : page * 4096] = b"?" * 4096
    path.write_bytes(content)
    store = await open_store(database_url, SystemClock())
    with pytest.raises(StoreError, match="malformed"):
        await store.run(lambda db: db.add(Server(key="a")))
    await store.close()


async def test_a_backup_taken_while_she_runs_can_be_restored(world, ann, tmp_path, database_url):
    await ann.say("worth keeping")
    await asyncio.to_thread(backups.write, database_url, tmp_path / "copy")
    assert (tmp_path / "copy").stat().st_mode & 0o077 == 0
    async with scratch_database(tmp_path) as url:
        if path := sqlite_path(url):
            shutil.copy(tmp_path / "copy", path)
            with closing(sqlite3.connect(path)) as db:
                assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        else:
            target = make_url(url).set(drivername="postgresql").render_as_string(False)
            subprocess.run(["pg_restore", f"--dbname={target}", tmp_path / "copy"], check=True)
        async with World(url).running() as restored:
            assert (await restored.stranger().data())["turns"] == (await ann.data())["turns"]


async def test_queues_and_the_audit_trail_are_pruned_and_the_history_is_not(world, ann):
    await ann.say("worth keeping")
    await ann.say("/pause")
    world.clock.at += timedelta(days=100)
    await world.during(world.companion.tick())
    old = [select(Inbox), select(Audit).where(Audit.at < world.clock.now())]
    assert await world.services.store.run(lambda db: [db.exec(q).all() for q in old]) == [[], []]
    assert len((await ann.data())["turns"]) == 2
