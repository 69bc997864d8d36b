"""Parses other people's files in a short-lived process.

A thread would share the GIL and the garbage collector with the event loop, could not be stopped,
and would leave the bot's memory at its peak.
"""

import asyncio
import faulthandler
import pickle
import pkgutil
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from typing import Any

from core.limits import MB
from core.text import Problem

SECONDS = 30
MEMORY_BYTES = 1024 * MB
AT_ONCE = 3


class Workers:
    def __init__(self, seconds: float = SECONDS) -> None:
        self._seconds = seconds
        self._slots = asyncio.Semaphore(AT_ONCE)

    async def run(self, name: str, function: str, *arguments: object) -> Any:
        """The result of `function` ("module:name"), or its `Problem`, or one about `name`."""
        async with self._slots:
            try:
                outcome = pickle.loads(await self._ask(pickle.dumps((function, arguments))))
            except TimeoutError:
                raise Problem(f"{name} took too long to read.") from None
            except OSError:
                raise Problem(f"{name} couldn't be read: I can't start a process.") from None
            except (EOFError, pickle.UnpicklingError):
                raise Problem(f"{name} is too damaged or too complex to read.") from None
        if isinstance(outcome, Problem):
            raise outcome
        return outcome

    async def _ask(self, request: bytes) -> bytes:
        # -P keeps the current directory off the import path. A traceback could quote the file.
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", __name__, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        try:
            async with asyncio.timeout(self._seconds):
                answer, _ = await process.communicate(request)
            return answer
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


def _serve() -> None:
    faulthandler.dump_traceback_later(2 * SECONDS, exit=True)  # in case the bot was killed
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the operator's own limit is lower
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    function, arguments = pickle.load(sys.stdin.buffer)
    try:
        outcome = pkgutil.resolve_name(function)(*arguments)
    except Problem as problem:
        outcome = problem
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
