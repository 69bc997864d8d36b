"""Keeps the gateway connected.

`Client.connect` would do, but it crashes if the first connection fails, waits up to 17 minutes
between attempts, and never gives up on an address to resume at.
"""

import asyncio
import logging
from contextlib import suppress
from typing import Any

import discord
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from yarl import URL

from bot.discord.attempts import pauses
from core.text import Problem

log = logging.getLogger(__name__)

BAD_TOKEN = (
    "Discord refused the token; make a new one on the developer portal's Bot page, "
    "and set discord.token or DISCORD_BOT_TOKEN to it."
)

_AUTHENTICATION_FAILED = 4004
_LOST_SESSION = (4007, 4009)
_RESUME_ATTEMPTS = 8
_HANDSHAKE_SECONDS = 30
_CLOSE_SECONDS = 2


async def stay_connected(client: discord.Client, address: str) -> None:
    """Runs until cancelled, resuming where it can. Raises `Problem` if Discord bars her."""
    fresh: dict[str, Any] = {"gateway": URL(address)}
    how: dict[str, Any] = fresh | {"initial": True}  # spares the 5 seconds between sessions
    waits, failures = pauses(), 0
    while True:
        socket = None
        try:
            async with asyncio.timeout(_HANDSHAKE_SECONDS):
                socket = client.ws = await DiscordWebSocket.from_client(client, **how)
            while True:
                await socket.poll_event()
        except Exception as error:
            if isinstance(error, discord.ConnectionClosed) and error.code != 1000:
                raise Problem(_barred(error.code)) from None
            level = logging.INFO if isinstance(error, ReconnectWebSocket) else logging.WARNING
            log.log(level, "No connection to Discord (%s); trying again", type(error).__name__)
        finally:
            if socket:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_CLOSE_SECONDS):
                        await socket.close()

        failures += 1
        if socket:
            if socket.session_id and socket.sequence != how.get("sequence"):
                waits, failures = pauses(), 0
            how = _resumption(socket) or fresh
        if failures >= _RESUME_ATTEMPTS and "resume" in how:
            how = fresh
        await asyncio.sleep(next(waits))


def _resumption(socket: DiscordWebSocket) -> dict[str, Any] | None:
    if not socket.session_id or socket.socket.close_code in _LOST_SESSION:
        return None
    return {
        "resume": True,
        "gateway": socket.gateway,
        "session": socket.session_id,
        "sequence": socket.sequence,
    }


def _barred(code: int) -> str:
    if code == _AUTHENTICATION_FAILED:
        return BAD_TOKEN
    return f"Discord's gateway turned her away with code {code}; check discord.gateway_url."
