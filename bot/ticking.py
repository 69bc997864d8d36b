"""APScheduler drives the ticks. It holds nothing: what is due is in the database."""

import asyncio
import contextlib
import time
from datetime import UTC, datetime
from types import TracebackType
from typing import Self

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from core.companion import Companion
from core.store.transactions import StoreError


class Ticker:
    def __init__(self, companion: Companion) -> None:
        self._companion = companion
        self._seconds = companion.services.config.pacing.check_seconds
        self._scheduler = AsyncIOScheduler(timezone=UTC)
        self._ticked_at = time.monotonic()

    @property
    def healthy(self) -> bool:
        return time.monotonic() - self._ticked_at < 3 * self._seconds + 10

    def __enter__(self) -> Self:
        self._scheduler.add_job(
            self._tick,
            "interval",
            seconds=self._seconds,
            next_run_time=datetime.now(UTC),
            misfire_grace_time=None,  # by default, a job that is a second late is skipped
            coalesce=True,
        )
        self._scheduler.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._scheduler.pause()
        self._scheduler.shutdown(wait=False)

    async def _tick(self) -> None:
        with contextlib.suppress(StoreError, asyncio.CancelledError):  # the store logs its own
            await self._companion.tick()
            self._ticked_at = time.monotonic()
