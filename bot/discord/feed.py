"""Brings each person's events to the door in order, with what they said while she was away.

The gateway takes no acknowledgement, so an event is kept until it is stored. What a kill loses from
memory is read from history after the next start, as long as no later message has moved that
person's cursor past it. So each person has a queue, and a gap in the connection is an entry in it.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import takewhile
from typing import TypeAlias

from bot.discord.attempts import persist
from bot.discord.events import PLATFORM
from core.protocol import Command, Door, Event, Rejected

log = logging.getLogger(__name__)

# By user id, the cursors of those who have not been caught up since one break in the connection.
Gap: TypeAlias = asyncio.Task[dict[str, str]]
# From a user id and a cursor to a page of events and the next cursor, if there may be more.
History = Callable[[str, str], Awaitable[tuple[list[Event], str | None]]]

_READERS = 3  # leaves most of Discord's 50 requests a second to people who are chatting


class Feed:
    """Its work runs in `tasks`. `decline` tells the sender of an interaction that it is lost."""

    def __init__(
        self,
        door: Door,
        tasks: asyncio.TaskGroup,
        history: History,
        decline: Callable[[str], Awaitable[bool]],
    ) -> None:
        self._door = door
        self._tasks = tasks
        self._history = history
        self._decline = decline
        self._gap: Gap | None = None
        self._queues: dict[str, list[Event | Gap]] = {}

    def put(self, event: Event) -> None:
        if event.sender.id not in self._queues:
            self._open(event.sender.id)
        self._queues[event.sender.id].append(event)

    def mark_gap(self) -> None:
        """Call this when a new session starts, before any of its events."""
        self._gap = self._tasks.create_task(
            persist("read the cursors", lambda: self._door.cursors(PLATFORM))
        )
        for queue in self._queues.values():
            queue.append(self._gap)
        self._tasks.create_task(self._sweep(self._gap))

    async def _sweep(self, gap: Gap) -> None:
        """Catches up those who stay silent. Whoever writes meanwhile does not wait their turn."""
        behind = await gap
        users = iter(list(behind))

        async def read() -> None:
            for user_id in users:
                if gap is self._gap and user_id in behind and user_id not in self._queues:
                    await self._open(user_id)

        for _ in range(_READERS):
            self._tasks.create_task(read())

    def _open(self, user_id: str) -> asyncio.Task[None]:
        self._queues[user_id] = [self._gap] if self._gap else []
        return self._tasks.create_task(self._drain(user_id))

    async def _drain(self, user_id: str) -> None:
        queue = self._queues[user_id]
        while queue:
            if isinstance(head := queue[0], asyncio.Task):
                await self._catch_up(user_id, (await head).pop(user_id, None))
                del queue[0]
            else:
                batch = _events(list(takewhile(lambda x: not isinstance(x, asyncio.Task), queue)))
                del queue[: len(batch)]
                await self._store(batch, queue)
        del self._queues[user_id]

    async def _catch_up(self, user_id: str, cursor: str | None) -> None:
        queue = self._queues[user_id]
        while cursor:
            read = partial(self._history, user_id, cursor)
            try:
                missed, cursor = await persist("read a direct chat", read)
            except Rejected as error:
                log.info("A direct chat can't be read: %s", error)
                return
            # The gap ends at the first message that the gateway has brought as well.
            live = {event.key for event in _events(queue)}
            if ends := [at for at, event in enumerate(missed) if event.key in live]:
                missed, cursor = missed[: ends[0]], None
            await self._store(missed, queue)

    async def _store(self, batch: list[Event], queue: list[Event | Gap]) -> None:
        async def accept() -> None:
            try:
                if batch:
                    await self._door.accept(list(batch))
            except Exception:
                # Someone is watching "thinking", and would rather be told than wait.
                for waiting in (batch, queue):
                    for event in _events(list(waiting)):
                        handle = isinstance(event, Command) and event.handle
                        if handle and await self._decline(handle):
                            waiting.remove(event)
                raise

        await persist("store a message", accept)


def _events(entries: list[Event | Gap]) -> list[Event]:
    return [entry for entry in entries if not isinstance(entry, asyncio.Task)]
