import pytest

from tests.wire.model import minimal


async def test_a_fact_is_updated_and_not_piled_up(world, ann):
    await ann.tell("I live in Berlin", facts=[{"text": "Lives in Berlin"}])
    await ann.tell("as I said, I live in Berlin", facts=[{"text": "Lives in Berlin."}])
    (old,) = (await ann.data())["facts"]
    await ann.tell("I moved to Lisbon", facts=[{"text": "Lives in Lisbon", "replaces": old["id"]}])
    assert await ann.facts() == ["Lives in Lisbon"]
    await ann.say("forget that")
    assert await ann.facts() == ["Lives in Berlin"]


async def test_a_model_cannot_replace_another_persons_fact(world, ann):
    await ann.tell("I live in Berlin", facts=[{"text": "Lives in Berlin"}])
    (hers,) = (await ann.data())["facts"]
    bob = await world.person(102)
    await bob.tell("I moved to Oslo", facts=[{"text": "Lives in Oslo", "replaces": hers["id"]}])
    assert await ann.facts() == ["Lives in Berlin"]


async def test_a_wish_moves_a_topic_or_adds_one(ann):
    wishes = [
        {"quote": "I hate quotes", "topic": "quote", "more": False},
        {"quote": "wish you talked about astronomy", "topic": "astronomy", "more": True},
    ]
    assert len(await ann.tell("I hate quotes, wish you talked about astronomy", topics=wishes)) == 1
    topics = await ann.topics()
    assert (topics["quote"], topics["astronomy"]) == ("dislike", "preferred")


async def test_an_away_cue_makes_her_wait(world, ann):
    away = {"quote": "leave me alone this week", "until": "2027-03-29T08:00"}
    _, confirmation = await ann.tell("please leave me alone this week", away=away)
    assert "Monday 29 March at 08:00" in confirmation.text
    assert not await world.skip("4d 21h")
    assert await world.skip("2d")


def everything(schema, words):
    """An answer that fills in every field, as a weak model does."""
    match schema.get("type"):
        case "object":
            return {name: everything(field, words) for name, field in schema["properties"].items()}
        case "array":
            return [everything(schema["items"], words)]
        case "string" if "enum" not in schema:
            return words
        case "integer":
            return 1
    return minimal(schema)


@pytest.mark.parametrize(
    "words", ["lorem ipsum dolor", "2027-03-25T09:00", "what a lovely walk it was"]
)
async def test_a_weak_models_nonsense_changes_no_setting_or_memory(world, ann, words):
    await ann.tell("I live in Berlin", facts=[{"text": "Lives in Berlin"}])
    await ann.say("/ask")
    before = await ann.data()
    world.model.respond = lambda prompt: everything(prompt.schema, words)
    assert len(await ann.say("what a lovely walk it was")) == 1
    after = await ann.data()
    for changing in ("pace", "last_message_at"):
        del before["person"][changing], after["person"][changing]
    for part in ("person", "facts", "topics", "reminders", "questions"):
        assert after[part] == before[part]


async def test_a_claim_that_their_words_do_not_bear_out_is_dropped(ann):
    claims = {
        "facts": [{"text": "Owns a yacht"}],
        "away": {"quote": "the soup was good", "until": "2027-04-20T08:00"},
    }
    await ann.tell("the soup was good", **claims)
    assert (await ann.facts(), (await ann.row()).away_until) == ([], None)
