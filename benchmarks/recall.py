"""How much of the evidence for a question is among the 10 turns that Kayley recalls.

    python benchmarks/recall.py FILE

FILE is in the format of LoCoMo (Maharana et al., ACL 2024). The first speaker is the person and the
second is Kayley. Recall sees the turns, their dates, photo captions and the question, and no more.
"""

import argparse
import asyncio
import json
import math
import re
import tempfile
from collections import Counter, defaultdict
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import fmean

from dateutil import parser as dateparser
from sqlmodel import SQLModel

from core.delivery.conversation import Turn
from core.memory.index import seal
from core.memory.recall import recall
from core.memory.words import terms
from core.people.tables import Person
from core.store.engine import create_engine
from core.store.transactions import Store

LIMIT = 10
CATEGORIES = ("1", "2", "3", "4")
EPOCH = datetime(2020, 1, 1, tzinfo=UTC)


@asynccontextmanager
async def scratch_store():
    with tempfile.TemporaryDirectory() as folder:
        engine = create_engine(f"sqlite+aiosqlite:///{folder}/kayley.db")
        writer = await engine.connect()
        await writer.run_sync(SQLModel.metadata.create_all)
        await writer.commit()
        store = Store(engine, writer)
        try:
            yield store
        finally:
            await store.close()


def add_person(db, name):
    person = Person(name=name, created_at=EPOCH, home="terminal:1")
    db.add(person)
    db.flush()
    return person.id


def labels(written):
    """The turns named by an id or a list of evidence, which may hold "D8:6; D9:17" or "D:11:26"."""
    return {(int(session), int(turn)) for session, turn in re.findall(r"(\d+):(\d+)", str(written))}


def session_time(written, previous):
    """A session with no readable date is put a day after the one before."""
    try:
        at = dateparser.parse(written, fuzzy=True, dayfirst=bool(re.match(r"\d\d?\.", written)))
    except (ValueError, OverflowError):
        return previous + timedelta(days=1)
    return at.replace(tzinfo=at.tzinfo or UTC)


def messages(conversation):
    """Every message in order, with its time and its text as Kayley would store it."""
    sessions = [name for name in conversation if re.fullmatch(r"session_\d+", name)]
    at = EPOCH
    for name in sorted(sessions, key=lambda name: int(name.partition("_")[2])):
        at = session_time(str(conversation.get(f"{name}_date_time") or ""), at)
        for message in conversation[name] or []:
            text = message.get("text") or ""
            if caption := message.get("blip_caption"):
                text = f"{text}\n[photo: {caption}]"
            yield message | {"at": at, "text": text}


def speakers_of(conversation, said):
    heard = (message.get("speaker") for message in said)
    names = [conversation.get("speaker_a"), conversation.get("speaker_b"), *heard]
    return (*dict.fromkeys(filter(None, names)), "", "")[:2]


def questions(sample, said):
    """Each question of categories 1 to 4, with the positions of its evidence in `said`."""
    positions = {label: at for at, each in enumerate(said) for label in labels(each.get("dia_id"))}
    for qa in sample.get("qa") or []:
        evidence = {positions[label] for label in labels(qa.get("evidence")) if label in positions}
        if evidence and str(qa.get("category")) in CATEGORIES:
            yield str(qa.get("question") or ""), str(qa["category"]), evidence


def add_turns(db, person_id, said, name):
    turns = [
        Turn(
            person_id=person_id, at=each["at"], hers=each.get("speaker") != name, text=each["text"]
        )
        for each in said
    ]
    db.add_all(turns)
    db.flush()
    return {turn.id: position for position, turn in enumerate(turns)}


def bm25(documents, question, k1=1.2, b=0.75):
    """The baseline: the positions of the best documents, which are counts of the same terms."""
    usual = fmean(words.total() for words in documents)
    scores = Counter()
    for term in set(terms(question)):
        holders = [(at, words) for at, words in enumerate(documents) if term in words]
        rarity = math.log((len(documents) + 1) / (len(holders) + 0.5))
        for at, words in holders:
            damping = k1 * (1 - b + b * words.total() / usual)
            scores[at] += rarity * words[term] / (words[term] + damping)
    return {at for at, _ in scores.most_common(LIMIT)}


async def ask(store, sample):
    """Yields each question's category, and the share of evidence found by Kayley and by BM25."""
    conversation = sample.get("conversation") or {}
    said = list(messages(conversation))
    speakers = speakers_of(conversation, said)
    person_id = await store.run(partial(add_person, name=speakers[0]))
    positions = await store.run(lambda db: add_turns(db, person_id, said, speakers[0]))
    while await store.run(partial(seal, person_id=person_id)):
        pass
    documents = [Counter(terms(f"{each.get('speaker', '')} {each['text']}")) for each in said]
    now = max((each["at"] for each in said), default=EPOCH) + timedelta(days=1)
    asking = partial(recall, person_id=person_id, now=now, zone=UTC, speakers=speakers, limit=LIMIT)
    for question, category, evidence in questions(sample, said):
        found = {positions[turn.id] for turn in await store.run(partial(asking, query=question))}
        shares = [len(evidence & top) / len(evidence) for top in (found, bm25(documents, question))]
        yield category, *shares


async def main(path):
    samples = json.loads(path.read_bytes())
    ours, plain, groups = [], [], defaultdict(list)
    async with scratch_store() as store:
        for number, sample in enumerate(samples if isinstance(samples, list) else [samples], 1):
            async for category, share, baseline in ask(store, sample):
                ours.append(share)
                plain.append(baseline)
                groups[f"category {category}"].append(share)
                groups[f"conversation {number}"].append(share)
    if not ours:
        raise SystemExit(f"{path} has no question of categories 1 to 4 with evidence.")
    for name, shares in sorted(groups.items()):
        print(f"{name}: {fmean(shares):.3f} over {len(shares)} questions")
    print(f"plain BM25: {fmean(plain):.3f} over {len(plain)} questions")
    print(json.dumps({"recall_at_10": round(fmean(ours), 4)}))


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("file", type=Path)
    asyncio.run(main(arguments.parse_args().file))
