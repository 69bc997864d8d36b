"""`kayley chat` and `kayley demo`, from the first line to the last."""

import asyncio
import contextlib
import sys
import tempfile
import threading
from collections.abc import AsyncIterator
from datetime import datetime
from zoneinfo import ZoneInfo

import tzlocal

from bot.terminal.demo import Demo
from bot.terminal.platform import TerminalPlatform
from bot.terminal.session import Session
from bot.ticking import Ticker
from core.clock import Clock, ManualClock, SystemClock, parse_zone
from core.companion import Companion
from core.config import Config
from core.text import Problem


async def chat(config: Config, as_json: bool) -> None:
    async with _opened(_on_this_host(config), SystemClock(), None, as_json) as (
        companion,
        terminal,
    ):
        session = Session(companion, terminal)
        await session.open()
        with Ticker(companion):
            await _converse(session, as_json)


async def demo(config: Config, as_json: bool, start: str | None, seed: int | None) -> None:
    config = _on_this_host(config)
    clock = ManualClock(_starting_time(start, ZoneInfo(config.defaults.timezone or "UTC")))
    with tempfile.TemporaryDirectory(prefix="kayley-demo-") as folder:
        config = config.model_copy(update={"database_url": f"sqlite+aiosqlite:///{folder}/demo.db"})
        async with _opened(config, clock, seed, as_json) as (companion, terminal):
            session = Demo(companion, terminal, clock)
            await session.open()
            await _converse(session, as_json)


def _on_this_host(config: Config) -> Config:
    """The config with the host's zone, unless it names one."""
    zone = "UTC"
    with contextlib.suppress(LookupError, ValueError):
        zone = config.defaults.timezone or parse_zone(tzlocal.get_localzone_name() or zone)
    return config.model_copy(
        update={"defaults": config.defaults.model_copy(update={"timezone": zone})}
    )


def _starting_time(written: str | None, zone: ZoneInfo) -> datetime:
    try:
        start = datetime.fromisoformat(written.strip().upper()) if written else datetime.now(zone)
    except ValueError:
        raise Problem("Write --start as an ISO time, for example 2027-03-26T09:00+01:00.") from None
    return start.replace(tzinfo=start.tzinfo or zone, microsecond=0)


@contextlib.asynccontextmanager
async def _opened(
    config: Config, clock: Clock, seed: int | None, as_json: bool
) -> AsyncIterator[tuple[Companion, TerminalPlatform]]:
    companion = await Companion.open(config, clock, seed)
    zone, name = ZoneInfo(config.defaults.timezone or "UTC"), companion.services.persona.name
    try:
        yield companion, TerminalPlatform(clock, zone, _print, as_json, name)
    finally:
        await companion.close(grace_seconds=1)


def _print(text: str) -> None:
    print(text, flush=True)  # noqa: T201


async def _converse(session: Session, as_json: bool) -> None:
    interactive = sys.stdin.isatty() and sys.stdout.isatty() and not as_json
    if interactive:
        from bot.terminal.keyboard import converse

        await converse(session)
        return
    lines = _piped_lines()
    while True:
        session.terminal.ready()
        line = await lines.get()
        if line is None or session.is_farewell(line):
            return
        if not sys.stdin.isatty():
            session.terminal.echo(line)
        await session.take(line)


def _piped_lines() -> asyncio.Queue[str | None]:
    """Standard input, read by a thread that never keeps the process alive. None ends it."""
    lines: asyncio.Queue[str | None] = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def read() -> None:
        with (
            contextlib.suppress(RuntimeError),  # the loop has closed
            open(0, encoding="utf-8-sig", errors="replace", closefd=False) as stdin,
        ):
            for line in stdin:
                loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    return lines
