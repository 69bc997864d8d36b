"""How long recall and the upkeep of its index take, on generated text.

    python -m benchmarks.recall_speed [--others 1000000]

Words follow Zipf's law over 30,000 content words, with stop words between them, and each query is
drawn from the same law. Times are the process's CPU time, inside the transaction.
"""

import argparse
import asyncio
import random
import time
from datetime import UTC, timedelta
from functools import partial
from itertools import accumulate, product
from statistics import median, quantiles

from sqlalchemy import func, insert, literal
from sqlmodel import select, update

from benchmarks.recall import EPOCH, add_person, scratch_store
from core.delivery.conversation import Turn
from core.limits import MESSAGE_CHARS
from core.memory.index import mentions, reindex, seal
from core.memory.recall import recall
from core.memory.tables import Posting, Sealed
from core.memory.words import terms

SIZES = (50, 300, 10_000, 100_000)
IN_PROMPT = 20  # the newest turns, which a chat turn leaves out of recall
SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprtvz", "aeiou")]
STOP_WORDS = ["I", "you", "the", "a", "to", "and", "my", "was", "it", "that", "of", "in"]


class Writer:
    """Seeded text in which the commonest content word is in about a fifth of the turns."""

    def __init__(self):
        self.random = random.Random(1)
        self.words = [self.word() for _ in range(30_000)]
        self.weights = list(accumulate(1 / (rank + 8) for rank in range(len(self.words))))

    def word(self):
        return "".join(self.random.choices(SYLLABLES, k=self.random.randint(2, 4)))

    def text(self, length):
        words = self.random.choices(self.words, cum_weights=self.weights, k=length)
        mixed = " ".join(f"{self.random.choice(STOP_WORDS)} {word}" for word in words)
        return mixed + self.random.choice("..!?")

    def turns(self, person_id, count):
        """Conversations of 20 turns, eight hours apart."""
        for number in range(count):
            at = EPOCH + timedelta(hours=8 * (number // 20), minutes=number % 20)
            text = self.text(self.random.randint(2, 24))
            yield {"person_id": person_id, "at": at, "hers": number % 2 == 1, "text": text}


async def timed(store, work):
    """The milliseconds that `work` takes, and its result."""

    def run(db):
        start = time.process_time()
        result = work(db)
        return (time.process_time() - start) * 1000, result

    return await store.run(run)


def report(name, times):
    high = quantiles(times, n=20, method="inclusive")[-1] if times[1:] else times[0]
    print(f"  {name:<24} median {median(times):6.2f} ms   95% {high:6.2f}   most {max(times):6.2f}")


async def write_history(store, writer, count):
    """Returns the person's id, and the times of the seals that indexed their turns."""
    person_id = await store.run(partial(add_person, name="Sam"))
    rows = list(writer.turns(person_id, count))
    await store.run(lambda db: db.connection().execute(insert(Turn), rows).close())
    times, more = [], True
    while more:
        took, more = await timed(store, partial(seal, person_id=person_id))
        times.append(took)
    return person_id, times


def copy_history(db, source):
    """Another person with the same turns and index rows: a crowd that is quick to make."""
    person_id = add_person(db, "Other")
    for table in (Turn.__table__, Posting.__table__, Sealed.__table__):
        kept = [column for column in table.columns if column.name not in ("id", "person_id")]
        rows = select(literal(person_id), *kept).where(table.c.person_id == source)
        db.connection().execute(insert(table).from_select(["person_id", *kept], rows))


async def measure(store, writer, count):
    print(f"{count:,} turns")
    person_id, seals = await write_history(store, writer, count)
    newest = select(func.max(Turn.id), func.max(Turn.at)).where(Turn.person_id == person_id)
    last_id, now = await store.run(lambda db: db.exec(newest).one())
    asking = partial(
        recall,
        person_id=person_id,
        now=now,
        zone=UTC,
        speakers=("Sam", "Kayley"),
        before_id=last_id - IN_PROMPT + 1,
    )
    queries = {
        "recall": lambda: writer.text(writer.random.randint(2, 10)),
        "recall with a date": lambda: f"What did I say last month about {writer.text(3)}",
        "recall, commonest words": lambda: " ".join(writer.random.sample(writer.words[:20], 12)),
        "recall, longest message": lambda: writer.text(MESSAGE_CHARS // 8)[:MESSAGE_CHARS],
    }
    await store.run(partial(asking, query=writer.text(10)))  # compiles patterns and statements
    for name, query in queries.items():
        report(name, [(await timed(store, partial(asking, query=query())))[0] for _ in range(100)])
    report("seal, rebuilding", seals)
    await measure_upkeep(store, writer, person_id, last_id - IN_PROMPT)


async def measure_upkeep(store, writer, person_id, turn_id):
    def edit(db):
        db.exec(update(Turn).where(Turn.id == turn_id).values(text=writer.text(12)))
        reindex(db, person_id, [turn_id])

    for name, work in {
        "seal, nothing to do": partial(seal, person_id=person_id),
        "edit and reindex": edit,
        "mentions": lambda db: mentions(db, person_id, terms(writer.text(5))),
    }.items():
        report(name, [(await timed(store, work))[0] for _ in range(20)])


async def main(others, sizes):
    writer = Writer()
    async with scratch_store() as store:
        if others:
            source, _ = await write_history(store, writer, 10_000)
            for _ in range(others // 10_000 - 1):
                await store.run(partial(copy_history, source=source))
        for count in sizes:
            await measure(store, writer, count)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--others", type=int, default=0, help="other people's turns")
    arguments.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    asyncio.run(main(**vars(arguments.parse_args())))
