"""Daily budgets: counted in memory, and written down a moment later."""

import asyncio
import logging
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Integer, column, delete, insert, or_, table
from sqlmodel import Session, col, select

from core import config
from core.clock import Clock
from core.llm.errors import BudgetSpent
from core.llm.tables import PersonCalls, TotalCalls
from core.store.transactions import Store, StoreError

log = logging.getLogger(__name__)

QUOTA_ZONE = ZoneInfo("America/Los_Angeles")  # Gemini's quotas renew at midnight there
BACKGROUND_SHARE = 0.7  # the rest of each budget is kept for conversation
SAVE_SECONDS = 2.0  # a kill forgets at most this much counting

_PERSON_ID = table("person", column("id", Integer)).c.id  # people are a layer above this one


@dataclass(frozen=True)
class Payer:
    """Whose budget a call comes from. The owner is bound only by the total."""

    person_id: int
    is_owner: bool


class Budget:
    def __init__(self, settings: config.Model, store: Store, clock: Clock) -> None:
        self._settings = settings
        self._store = store
        self._clock = clock
        self._day: date | None = None
        self._total = 0
        self._by_person: Counter[int] = Counter()
        self._unsaved: set[int] = set()
        self._loading = asyncio.Lock()
        self._saving: asyncio.Task[None] | None = None

    async def load(self) -> None:
        """Takes up the counts of an earlier run, once."""
        async with self._loading:
            if self._day is None:
                today = self._today()
                self._total, self._by_person = await self._store.run(lambda db: _read(db, today))
                self._day = today

    def spend(self, payer: Payer, conversation: bool) -> date:
        """Counts one call, and returns the day that it counts for. Raises `BudgetSpent`."""
        if self._day != (today := self._today()):
            self._day, self._total, self._by_person = today, 0, Counter()
        share = 1 if conversation else BACKGROUND_SHARE
        theirs = self._by_person[payer.person_id]
        if self._total >= share * self._settings.daily_calls or (
            not payer.is_owner and theirs >= share * self._settings.daily_calls_per_person
        ):
            renewal = datetime.combine(today + timedelta(days=1), time(), QUOTA_ZONE)
            raise BudgetSpent("the day's model calls are used up", renewal.astimezone(UTC))
        self._count(payer, 1)
        return today

    def refund(self, payer: Payer, day: date) -> None:
        """Takes back a call that the provider never served."""
        if day == self._day:
            self._count(payer, -1)

    async def close(self) -> None:
        if self._saving:
            self._saving.cancel()
            await asyncio.wait([self._saving])
        await self._save()

    def _today(self) -> date:
        return self._clock.now().astimezone(QUOTA_ZONE).date()

    def _count(self, payer: Payer, calls: int) -> None:
        self._total += calls
        self._by_person[payer.person_id] += calls
        self._unsaved.add(payer.person_id)
        if self._saving is None or self._saving.done():
            self._saving = asyncio.create_task(self._keep_saving())

    async def _keep_saving(self) -> None:
        while self._unsaved:
            await asyncio.sleep(SAVE_SECONDS)
            await self._save()

    async def _save(self) -> None:
        if not self._unsaved or self._day is None:
            return
        day, total = self._day, self._total
        counts = {person_id: self._by_person[person_id] for person_id in self._unsaved}
        try:
            await self._store.run(lambda db: _write(db, day, total, counts))
        except StoreError as error:
            log.debug("The count of model calls is not saved yet: %s", error)
        else:
            if day == self._day:
                self._unsaved -= {k for k, calls in counts.items() if calls == self._by_person[k]}


def _read(db: Session, day: date) -> tuple[int, Counter[int]]:
    total = db.exec(select(TotalCalls.calls).where(TotalCalls.day == day)).first()
    by_person: Counter[int] = Counter()
    rows = db.exec(select(PersonCalls.person_id, PersonCalls.calls).where(PersonCalls.day == day))
    for person_id, calls in rows:
        by_person[person_id] += calls  # someone who linked two accounts has two rows
    return total or 0, by_person


def _write(db: Session, day: date, total: int, counts: dict[int, int]) -> None:
    run = db.connection().execute
    run(delete(TotalCalls))
    run(insert(TotalCalls), {"day": day, "calls": total})
    replaced = or_(col(PersonCalls.day) != day, col(PersonCalls.person_id).in_(counts))
    run(delete(PersonCalls).where(replaced))
    if present := run(select(_PERSON_ID).where(_PERSON_ID.in_(counts))).scalars().all():
        run(
            insert(PersonCalls), [{"person_id": k, "day": day, "calls": counts[k]} for k in present]
        )
