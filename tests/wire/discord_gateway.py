"""The gateway of the loopback Discord: sessions that can be resumed, and events by intent."""

import asyncio
import json
import secrets
from contextlib import suppress

from aiohttp import WSMsgType, web

GUILD_MESSAGES, DIRECT_MESSAGES, DIRECT_REACTIONS = 1 << 9, 1 << 12, 1 << 13
PRIVILEGED = 1 << 1 | 1 << 8 | 1 << 15
DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, ACK = 0, 1, 2, 6, 9, 10, 11


class Gateway:
    """Only the latest session hears anything, and a new one is told nothing of the past."""

    def __init__(self, server):
        self.identified = 0
        self.resumed = 0
        self.refused = 0
        self.refusing = False  # while set, new connections get a 503
        self._server = server
        self._session = None
        self._intents = 0
        self._log = []  # the session's events, for a resume
        self._socket = None
        self._transport = None
        self._outbox = None

    @property
    def connected(self):
        return self._socket is not None

    def emit(self, name, data, intent=0):
        if self._session and self._intents & intent == intent:
            event = {"op": DISPATCH, "t": name, "s": len(self._log) + 1, "d": data}
            self._log.append(json.dumps(event))
            if self.connected:
                self._outbox.put_nowait(self._log[-1])

    def drop(self, resumable=True):
        """Cuts the connection. Unless it is `resumable`, nothing will be replayed."""
        if not resumable:
            self._session = None
        if self.connected:
            self._transport.abort()
            self._socket = None

    async def handle(self, request):
        if self.refusing:
            self.refused += 1
            self._server.changed()
            raise web.HTTPServiceUnavailable
        socket, outbox = web.WebSocketResponse(), asyncio.Queue()
        await socket.prepare(request)
        writer = asyncio.create_task(_write(socket, outbox))
        outbox.put_nowait(json.dumps({"op": HELLO, "d": {"heartbeat_interval": 41250}}))
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    await self._receive(request, socket, outbox, **frame.json())
                self._server.changed()
        finally:
            writer.cancel()
            if self._socket is socket:
                self._socket = None
            self._server.changed()
        return socket

    async def _receive(self, request, socket, outbox, op, d):
        if op == HEARTBEAT:
            outbox.put_nowait(json.dumps({"op": ACK}))
        elif op not in (IDENTIFY, RESUME):
            await socket.close(code=4001)
        elif d["token"] != self._server.token:
            await socket.close(code=4004)
        elif op == IDENTIFY and d["intents"] & PRIVILEGED:
            await socket.close(code=4014)
        elif op == RESUME and d["session_id"] != self._session:
            outbox.put_nowait(json.dumps({"op": INVALID_SESSION, "d": False}))
        else:
            self._socket, self._transport, self._outbox = socket, request.transport, outbox
            if op == IDENTIFY:
                self._identify(d["intents"], str(request.url.with_scheme("ws").with_query(None)))
            else:
                self._resume(d["seq"])

    def _identify(self, intents, address):
        self.identified += 1
        self._session, self._intents, self._log = secrets.token_hex(8), intents, []
        ready = {
            "user": self._server.her,
            "guilds": [],
            "session_id": self._session,
            "resume_gateway_url": address,
        }
        self.emit("READY", ready)

    def _resume(self, sequence):
        self.resumed += 1
        for event in self._log[sequence:]:
            self._outbox.put_nowait(event)
        self.emit("RESUMED", {})


async def _write(socket, outbox):
    with suppress(ConnectionError):
        while True:
            await socket.send_str(await outbox.get())
