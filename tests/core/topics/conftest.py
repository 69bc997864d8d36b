from datetime import UTC, datetime, timedelta

import pytest
from sqlmodel import Session, SQLModel, create_engine, text

from core.delivery.conversation import Turn
from core.people.tables import Person
from core.topics import preferences


class Reader:
    """One person, and the things that they do to their topics."""

    def __init__(self, db):
        self.db, self.now = db, datetime(2027, 3, 1, 12, tzinfo=UTC)
        self.id = self.store(Person(name="Ada", created_at=self.now, home="terminal:ada")).id

    def store(self, row):
        self.db.add(row)
        self.db.flush()
        return row

    def do(self, query, *arguments, **options):
        return query(self.db, self.id, *arguments, now=self.now, **options)

    def say(self, words):
        return self.store(Turn(person_id=self.id, at=self.now, hers=False, text=words))

    def get(self, *information):
        topics = ["greeting", *information, "check-in"]
        turn = self.store(Turn(person_id=self.id, at=self.now, hers=True, text="", topics=topics))
        self.do(preferences.record_shown, turn.id, topics)
        return turn

    def react(self, turn, added="", removed=""):
        self.do(preferences.record_reaction, turn.id, turn.topics, added.split(), removed.split())

    def wait(self, days):
        self.now += timedelta(days=days)

    def standings(self):
        return self.do(preferences.standings)

    def topic(self, name):
        return preferences.find(self.standings(), name)

    def moved(self):
        return {each.name: each.state for each in self.standings() if each.state != "normal"}


@pytest.fixture
def db():
    engine = create_engine("sqlite://")
    SQLModel.metadata.create_all(engine)
    with Session(engine) as db:
        db.exec(text("PRAGMA foreign_keys=ON"))
        yield db
    engine.dispose()


@pytest.fixture
def ada(db):
    return Reader(db)


@pytest.fixture
def bob(db):
    return Reader(db)
