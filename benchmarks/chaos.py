"""Kills her again and again while people chat and the services fail, and then checks the books.

    python -m benchmarks.chaos [--people 50] [--kills 100] [--seed 1]

Half of the people are on Telegram and half on Discord. With TEST_POSTGRES_URL set, it runs on
PostgreSQL. The last line is JSON, and the exit status is 1 if a promise was broken.
"""

import argparse
import asyncio
import itertools
import json
import re
import sys
import tempfile
import time
from collections import Counter
from random import Random
from subprocess import STDOUT

from sqlmodel import Session, select

from bot.discord.markup import original
from core.curiosity.questions import Question
from core.delivery.conversation import Turn
from core.delivery.inbox import Inbox
from core.delivery.outbox import Outbox
from core.people.audit import Audit
from core.people.tables import Account
from core.store.engine import create_engine
from core.store.opening import connection
from tests.databases import scratch_database
from tests.program import staged
from tests.wire import discord
from tests.wire.serve import Fault

MARKER = re.compile(r"mark\d+")
FAULT_RATE = 0.08
SETTINGS = {
    "on": ["telegram", "discord"],
    "model": {"timeout_seconds": 2, "daily_calls": 10**6, "daily_calls_per_person": 10**6},
    "defaults": {"timezone": "UTC", "quiet_hours": "off", "curiosity": 3},
    "pacing": {
        "idle_minutes": 0.01,
        "check_seconds": 0.5,
        "gap_minutes": 0.05,
        "daily_cap": 1000,
        "question_after_minutes": [0.02] * 3,
    },
}
BROKEN = (
    "lost",
    "unanswered",
    "answered_twice",
    "repeated_unprompted",
    "on_wrong_question",
    "on_no_question",
)


class Chatter:
    def __init__(self, world, user):
        self.user, self.on_telegram = user, user % 2 == 0
        self.server = world.telegram if self.on_telegram else world.discord
        self.account = f"{'telegram' if self.on_telegram else 'discord'}:{user}"
        self.said = {}  # by marker, the text of the question that it replied to, if any

    def received(self):
        return self.server.to(self.user) if self.on_telegram else self.server.sent_to(self.user)

    def text_of(self, message):
        return message.text if self.on_telegram else original(message.text)

    def write(self, marker, rng):
        questions = [message for message in self.received()[-8:] if "Reply" in message.buttons]
        question = rng.choice(questions) if questions and rng.random() < 0.5 else None
        self.said[marker] = question and self.text_of(question)
        target = question if self.on_telegram else question and question.id
        self.server.say(self.user, f"Something about {marker}", reply_to=target)


class Chaos:
    def __init__(self, program, people, seed):
        self.program, self.world, self.rng = program, program.world, Random(seed)
        self.people = [Chatter(self.world, 1000 + n) for n in range(people)]
        self.faults, self.failing = Counter(), False
        self.calls, self.markers = itertools.count(), itertools.count()
        self.log = (program.folder / "log").open("ab")
        self.world.model.respond = self.answer
        self.world.telegram.fault_for = lambda call: self.fault(Fault, call.method)
        self.world.discord.fault_hook = lambda call: self.fault(discord.Fault, call.name)

    def fault(self, shape, where):
        if not self.failing or self.rng.random() >= FAULT_RATE:
            return None
        kind = self.rng.choice([429, 429, 500, 502, "drop", "drop", "hang"])
        self.faults[f"{where} {kind}"] += 1
        late = kind != 429 and self.rng.random() < 0.5
        return shape(kind, late=late, retry_after=1 if kind == 429 else None)

    def answer(self, prompt):
        if "reply" not in prompt.schema["properties"]:
            return self.fault(Fault, "model")
        markers = " ".join(MARKER.findall(prompt.lines[-1][1]))
        return self.fault(Fault, "model") or {"reply": f"Call {next(self.calls)} on {markers}"}

    async def introduce(self):
        async with self.program.running(self.log):
            await self.world.discord.ready(60)
            for person in self.people:
                person.server.say(person.user, "/start")
            for person in self.people:
                await person.server.until(person.received, 60)

    async def chat(self, person):
        while True:
            await asyncio.sleep(self.rng.expovariate(1 / 8))
            for _ in range(self.rng.choice([1, 1, 1, 2])):
                person.write(f"mark{next(self.markers)}", self.rng)

    async def storm(self, kills):
        self.failing = True
        chatting = [asyncio.create_task(self.chat(person)) for person in self.people]
        for _ in range(kills):
            identified = self.world.discord.gateway.identified
            process = await self.program.spawn("run", stdout=self.log, stderr=STDOUT)
            try:
                if self.rng.random() > 0.15:  # the rest are killed as they start
                    began = time.monotonic()
                    while (
                        self.world.discord.gateway.identified == identified
                        and time.monotonic() < began + 10
                    ):
                        await asyncio.sleep(0.05)
                await asyncio.sleep(self.rng.uniform(0, 2))
                if self.rng.random() < 0.2:
                    self.world.discord.gateway.drop(resumable=self.rng.random() < 0.5)
                await asyncio.sleep(self.rng.uniform(0, 2))
            finally:
                process.kill()
                await process.wait()
        for task in chatting:
            task.cancel()
        self.failing = False

    async def recover(self):
        """Lets her work undisturbed until all is stored and her queues are empty."""
        said = sum(len(person.said) for person in self.people)
        async with self.program.running(self.log):
            await self.world.discord.ready(60)
            for _ in range(90):
                await asyncio.sleep(1)
                books = await self.books()
                if len(books["stored"]) >= said and not books["waiting"]:
                    break

    async def books(self):
        def read(connected):
            db, sound = Session(connected), True
            if connected.dialect.name == "sqlite":
                checks = [
                    connected.exec_driver_sql(f"PRAGMA {name}_check").all()
                    for name in ("integrity", "foreign_key")
                ]
                sound = checks == [[("ok",)], []]
            theirs = db.exec(select(Turn.text).where(~Turn.hers)).all()
            given_up = select(Account.key).join(Audit, Audit.person_id == Account.person_id)
            given_up = given_up.where(Audit.action == "unknown outcome", Audit.detail == "reply")
            return {
                "sound": sound,
                "stored": [marker for text in theirs for marker in MARKER.findall(text)],
                "answers": db.exec(select(Question.text, Question.answer)).all(),
                "given_up": Counter(db.exec(given_up).all()),
                "her_replies": db.exec(
                    select(Turn.text).where(Turn.hers, Turn.kind == "reply")
                ).all(),
                "waiting": db.exec(select(Inbox.id).where(Inbox.person_id > 0)).all()
                or db.exec(select(Outbox.id).where(~Outbox.unprompted)).all(),
            }

        async with connection(create_engine(self.world.settings()["database_url"])) as connected:
            return await connected.run_sync(read)

    def judge(self, books):
        found, stored = Counter(), Counter(books["stored"])
        answering = {
            m: text for text, answer in books["answers"] for m in MARKER.findall(answer or "")
        }
        for person in self.people:
            texts = Counter(person.text_of(message) for message in person.received())
            replies = {text: count for text, count in texts.items() if text.startswith("Call ")}
            answered = Counter(marker for text in replies for marker in MARKER.findall(text))
            # A reply that she gave up on is in her history, though it may never have arrived.
            unseen = [
                text
                for text in books["her_replies"]
                if text not in replies and not person.said.keys().isdisjoint(MARKER.findall(text))
            ]
            excused = MARKER.findall(" ".join(unseen[: books["given_up"][person.account]]))
            unprompted = {
                person.text_of(m)
                for m in person.received()
                if m.text.count("?") and "Kayley" not in m.text
            }
            found.update(
                messages=len(person.said),
                replies=len(replies),
                repeated_replies=sum(count - 1 for count in replies.values()),
                unprompted=len(unprompted),
                repeated_unprompted=sum(texts[text] - 1 for text in unprompted),
                lost=sum(stored[marker] != 1 for marker in person.said),
                unanswered=len(person.said.keys() - answered.keys() - set(excused)),
                unanswered_after_two_unknown_sends=len(excused),
                answered_twice=sum(count > 1 for count in answered.values()),
                answers_to_questions=sum(map(bool, person.said.values())),
                on_wrong_question=sum(
                    marker in answering and not (asked or "").startswith(answering[marker])
                    for marker, asked in person.said.items()
                ),
                on_no_question=sum(
                    marker not in answering for marker, asked in person.said.items() if asked
                ),
            )
        log = (self.program.folder / "log").read_text()
        return dict(found) | {
            "sends_of_unknown_outcome": log.count("UnknownOutcome"),
            "faults": self.faults.total(),
            "lane_failures": log.count("core.lanes"),
            "invalid_requests": len(self.world.telegram.violations + self.world.discord.violations),
            "database_sound": books["sound"],
        }


async def main(people, kills, seed):
    with tempfile.TemporaryDirectory() as folder:
        async with scratch_database(folder) as url, staged(url, folder, **SETTINGS) as program:
            chaos = Chaos(program, people, seed)
            await chaos.introduce()
            await chaos.storm(kills)
            await chaos.recover()
            report = {"database": url.partition("+")[0], "kills": kills} | chaos.judge(
                await chaos.books()
            )
    print(json.dumps(report))
    broken = any(report[name] for name in (*BROKEN, "lane_failures", "invalid_requests"))
    unexplained = report["repeated_replies"] > report["sends_of_unknown_outcome"]
    return broken or unexplained or not report["database_sound"]


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    for name, default in {"people": 50, "kills": 100, "seed": 1}.items():
        arguments.add_argument(f"--{name}", type=int, default=default)
    sys.exit(asyncio.run(main(**vars(arguments.parse_args()))))
