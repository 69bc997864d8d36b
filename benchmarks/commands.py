"""How long everything that a person can do takes, on each platform, new and with a long history.

    python -m benchmarks.commands [--turns 100000]

Each figure is the median of five, in milliseconds, from the person's act until she has finished
with it. The model answers at once. The loopback servers share her process, so their time counts
against her. Erasing is timed once.
"""

import argparse
import asyncio
import json
import subprocess
import time
from collections import defaultdict
from functools import partial
from statistics import median

import uvloop
from sqlalchemy import insert

from benchmarks.crowd import scratch_world
from benchmarks.recall_speed import Writer
from core.delivery.conversation import Turn
from core.memory.facts import Fact
from core.memory.index import seal
from tests.program import KAYLEY
from tests.world import START

PLATFORMS = ("telegram", "discord", "terminal")
REPEATS = 5


async def timed(act):
    await asyncio.sleep(0.03)  # keeps within the platform's rate
    began = time.perf_counter()
    result = await act
    return (time.perf_counter() - began) * 1000, result


async def give_history(world, person, turns, writer):
    person_id, store = (await person.row()).id, world.services.store
    rows = list(writer.turns(person_id, turns))
    facts = [
        {"person_id": person_id, "text": writer.text(4), "at": START} for _ in range(turns // 100)
    ]
    for table, values in (Turn, rows), (Fact, facts):
        await store.run(lambda db, t=table, v=values: db.connection().execute(insert(t), v).close())
    while await store.run(partial(seal, person_id=person_id)):
        pass


async def measure(person, writer):
    times = defaultdict(list)

    async def do(name, act):
        took, messages = await timed(act)
        times[name].append(took)
        return messages

    for _ in range(REPEATS):
        await do("a message", person.say(writer.text(12)))
        (surprise,) = await do("/surprise", person.say("/surprise"))
        await do("a reaction", person.react(surprise, "👍"))
        await do("a button", person.press(surprise, surprise.labels[0]))
        (question,) = await do("/ask", person.say("/ask"))
        await do("an answer", person.say(writer.text(12), reply_to=question))
        await do("forget that", person.say("forget that"))
        await do("/memory WORDS", person.say(f"/memory {writer.text(2)}"))
        for command in person.world.commands:
            if command.name not in ("surprise", "ask"):
                await do(f"/{command.name}", person.say(f"/{command.name}"))
    (request,) = await person.say("/erase")
    await do("erasing", person.press(request, "Erase everything"))
    return {name: round(median(values), 1) for name, values in times.items()}


def help_ms():
    def once():
        began = time.perf_counter()
        subprocess.run([KAYLEY, "--help"], check=True, capture_output=True)
        return (time.perf_counter() - began) * 1000

    return round(median(once() for _ in range(REPEATS)))


async def surprise_ms():
    """What a surprise costs beyond the model, once the first few have warmed the caches."""
    async with scratch_world("terminal", model=False) as world:
        person = await world.person(zone="Berlin")
        times = [(await timed(person.say("/surprise")))[0] for _ in range(60)]
    return round(median(times[15:]), 1)


async def main(turns):
    writer, columns = Writer(), {}
    for platform in PLATFORMS:
        async with scratch_world(platform) as world:
            for history in (0, turns):
                person = await world.person(zone="Berlin")
                if history:
                    await give_history(world, person, history, writer)
                columns[f"{platform} {history}"] = await measure(person, writer)
    print(" " * 15, *(f"{name:>16}" for name in columns))
    for act in next(iter(columns.values())):
        print(f"{act:15}", *(f"{column[act]:>16}" for column in columns.values()))
    others = {"/surprise with no model": await surprise_ms(), "kayley --help": help_ms()}
    print(json.dumps(columns | others))


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--turns", type=int, default=100_000)
    uvloop.run(main(**vars(arguments.parse_args())))
