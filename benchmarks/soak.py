"""Her resident memory over a long run of messages (Linux).

    python -m benchmarks.soak [--messages 100000] [--people 200]

Everyone writes at once, round after round, on Telegram. Warm-up is the first tenth.
"""

import argparse
import asyncio
import json
import os
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL

from benchmarks.recall_speed import Writer
from tests.databases import scratch_database
from tests.program import staged

SETTINGS = {
    "model": {"daily_calls": 10**7, "daily_calls_per_person": 10**7},
    "access": {"messages_per_minute": 10**6},
}


def resident_mib(pid):
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return round(pages * os.sysconf("SC_PAGESIZE") / 2**20, 1)


async def main(messages, people):
    writer, rounds, sizes, began = Writer(), messages // people, [], time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        async with (
            scratch_database(folder) as url,
            staged(url, folder, **SETTINGS) as program,
            program.running(DEVNULL) as process,
        ):
            telegram = program.world.telegram
            for done in range(1, rounds + 1):
                for user in range(1, people + 1):
                    telegram.say(user, writer.text(8))
                await telegram.until(lambda: len(telegram.delivered) >= people, 120)
                for records in (telegram.delivered, telegram.calls, program.world.model.prompts):
                    records.clear()
                if done % max(rounds // 10, 1) == 0:
                    sizes.append(resident_mib(process.pid))
                    print(f"{done * people:>8,} messages {sizes[-1]:>7} MiB", flush=True)
    growth = round(max(sizes) / sizes[0] - 1, 3)
    print(json.dumps({"mib": sizes, "growth": growth, "seconds": round(time.monotonic() - began)}))


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--messages", type=int, default=100_000)
    arguments.add_argument("--people", type=int, default=200)
    asyncio.run(main(**vars(arguments.parse_args())))
