"""An optional /health on loopback, for a supervisor or a monitor."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from core.text import Problem


@asynccontextmanager
async def serve(port: int, checks: Callable[[], dict[str, bool]]) -> AsyncIterator[None]:
    """Answers 200 while every check holds, and 503 otherwise."""

    async def health(_: web.Request) -> web.Response:
        found = checks()
        return web.json_response(found, status=200 if all(found.values()) else 503)

    app = web.Application()
    app.router.add_get("/health", health)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError:
            raise Problem(f"Port {port} is taken; set another health.port.") from None
        yield
    finally:
        await runner.cleanup()
