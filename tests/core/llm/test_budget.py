import asyncio
from datetime import UTC, datetime

import pytest
from sqlmodel import select

from core.llm import budget
from core.llm.errors import BadAnswer, BudgetSpent, Unavailable
from core.llm.model import Payer
from core.llm.prompt import Answer, Line, Prompt
from core.llm.tables import PersonCalls, TotalCalls
from core.people.tables import Person
from tests.wire.serve import Fault

OWNER, GUEST = Payer(1, is_owner=True), Payer(2, is_owner=False)


class Reply(Answer):
    reply: str


@pytest.fixture
def provider():
    return "gemini"


@pytest.fixture(autouse=True)
async def people(store, clock):
    await store.run(
        lambda db: db.add_all(Person(name=n, home=n, created_at=clock.now()) for n in "ab")
    )


def ask(model, payer, conversation=True):
    return model.ask(Prompt("", [Line(False, "Hi")]), Reply, payer, conversation=conversation)


async def calls_left(model, payer, conversation=True):
    for made in range(100):
        try:
            await ask(model, payer, conversation)
        except BudgetSpent:
            return made
    pytest.fail("the budget never ran out")


async def test_conversation_has_first_claim_and_the_owner_only_the_total(make_model):
    model = make_model(daily_calls=20, daily_calls_per_person=10)
    assert await calls_left(model, GUEST, conversation=False) == 7
    assert await calls_left(model, GUEST) == 3
    assert await calls_left(model, OWNER, conversation=False) == 4
    assert await calls_left(model, OWNER) == 6
    assert model.down_until is None


async def test_budgets_renew_at_pacific_midnight_and_keep_no_old_day(make_model, clock, store):
    model = make_model(daily_calls=1)
    for payer, renewal in ((GUEST, (14, 8)), (OWNER, (15, 7))):  # the clocks change between them
        await ask(model, payer)
        with pytest.raises(BudgetSpent) as raised:
            await ask(model, payer)
        assert raised.value.retry_at == datetime(2027, 3, *renewal, tzinfo=UTC)
        await model.close()
        clock.at = raised.value.retry_at
    rows = await store.run(lambda db: [*db.exec(select(TotalCalls)), *db.exec(select(PersonCalls))])
    assert [(row.day.day, row.calls) for row in rows] == [(14, 1), (14, 1)]


async def test_counts_are_saved_without_a_clean_stop(make_model, store, monkeypatch):
    monkeypatch.setattr(budget, "SAVE_SECONDS", 0)
    await ask(make_model(), GUEST)
    async with asyncio.timeout(10):
        while not await store.run(lambda db: db.exec(select(PersonCalls)).all()):
            pass
    assert await calls_left(make_model(daily_calls_per_person=3), GUEST) == 2


async def test_the_total_outlives_someone_who_is_erased_before_it_is_saved(make_model, store):
    model = make_model()
    await ask(model, GUEST)
    await store.run(lambda db: db.delete(db.get(Person, GUEST.person_id)))
    await model.close()
    assert await store.run(lambda db: db.exec(select(PersonCalls)).all()) == []
    assert await calls_left(make_model(daily_calls=3), OWNER) == 2


async def test_only_calls_that_were_served_count(make_model, server, clock):
    model = make_model(daily_calls=3)
    server.script(Fault(503), Fault(429), Fault(400), Fault("blocked"))
    for error in (Unavailable, BadAnswer, BadAnswer):
        with pytest.raises(error):
            await ask(model, GUEST)
        clock.at = model.down_until or clock.at
    assert await calls_left(model, GUEST) == 2


async def test_calls_in_flight_cannot_overspend(make_model, server):
    model = make_model(daily_calls=5)
    await asyncio.gather(*(ask(model, OWNER) for _ in range(20)), return_exceptions=True)
    assert len(server.prompts) == 5
