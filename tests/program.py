"""The installed program, in a process of its own, among a world's loopback servers."""

import asyncio
import json
import os
import signal
import sys
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from subprocess import PIPE, STDOUT

import tomlkit

from tests.world import World

KAYLEY = os.environ.get("KAYLEY") or Path(sys.executable).with_name("kayley")


class Program:
    def __init__(self, world, folder):
        self.world, self.folder = world, Path(folder)
        self.config, self.output = self.folder / "config.toml", ""

    def configure(self, **sections):
        self.world.reconfigure(**sections)
        self.config.write_text(tomlkit.dumps(self.world.settings()))

    async def spawn(self, *arguments, stdout=PIPE, **pipes):
        return await asyncio.create_subprocess_exec(
            KAYLEY, *arguments, "--config", self.config, stdout=stdout, cwd=self.folder, **pipes
        )

    async def call(self, *arguments, stdin="", seconds=120):
        """Its exit status, its output and its errors."""
        process = await self.spawn(*arguments, stdin=PIPE, stderr=PIPE)
        out, errors = await asyncio.wait_for(process.communicate(stdin.encode()), seconds)
        return process.returncode, out.decode(), errors.decode()

    @asynccontextmanager
    async def running(self, stdout=PIPE):
        """Runs the bot, and expects a graceful stop."""
        process = await self.spawn("run", stdout=stdout, stderr=STDOUT)
        try:
            yield process
            process.send_signal(signal.SIGTERM)
            self.output += ((await asyncio.wait_for(process.communicate(), 30))[0] or b"").decode()
            assert process.returncode == 0
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()

    async def export(self, account):
        return json.loads((await self.call("export", account))[1])

    async def messages(self, *arguments, lines, seconds=120):
        """What `chat` or `demo` prints for these lines."""
        status, out, errors = await self.call(
            *arguments, "--json", stdin="\n".join(lines), seconds=seconds
        )
        assert (status, errors) == (0, "")
        printed = [json.loads(line) for line in out.splitlines()]
        assert printed.count({"ready": True}) == len(lines) + 1
        return [each for each in printed if "ready" not in each]


@asynccontextmanager
async def staged(database_url, folder, **options):
    world = World(database_url, **options)
    world.clock.at = datetime.now(UTC)
    async with world.serving():
        program = Program(world, folder)
        program.configure()
        yield program
