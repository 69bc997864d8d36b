import pytest
from sqlalchemy import func
from sqlmodel import SQLModel, select

from core.privacy.personal import personal_tables

MARKER = "zanzibarquokka"
IMPERSONAL = {"person", "server", "knock", "totalcalls"}


async def confide(ann):
    text = f"my secret is {MARKER}, remind me tomorrow at 9"
    return await ann.tell(
        text,
        reply=f"I'll keep {MARKER} safe.",
        facts=[{"text": f"Their secret is {MARKER}"}],
        remind={"quote": "remind me tomorrow at 9", "text": MARKER, "at": "2027-03-25T09:00"},
        keywords=MARKER,
    )


async def chatter(ann, count=20):
    for n in range(count):
        await ann.say(f"a passing remark, number {n}")


async def nothing_later_has_it(world, ann):
    seen, sent = len(world.model.prompts), len(world.received)
    await ann.say("what was my secret again?")
    await world.skip("3d")
    assert not any(MARKER in prompt.text for prompt in world.model.prompts[seen:])
    assert not any(MARKER in message.text for message in world.received[sent:])
    assert MARKER not in str(await ann.data())


def test_every_table_is_personal_or_known_not_to_be():
    personal = list(personal_tables())
    assert set(SQLModel.metadata.tables) - {table.name for table in personal} == IMPERSONAL
    for table in personal:
        assert [key.ondelete for key in table.c.person_id.foreign_keys] == ["CASCADE"], table.name


@pytest.mark.parametrize("words", ["forget that", "Oops, please FORGET THAT!"])
async def test_forget_that_takes_the_exchange_and_all_that_came_of_it(world, ann, words):
    await ann.say("I like rowing")
    await confide(ann)
    world.model.script({"question": f"Why does {MARKER} matter to you?", "seeds": [1]})
    await world.skip("3m")
    said = await ann.ask(words)
    assert "2 messages, 1 fact, 1 question and 1 reminder" in said
    await nothing_later_has_it(world, ann)
    assert "I like rowing" in str(await ann.data())


async def test_an_old_exchange_is_forgotten_with_her_later_echoes_once_they_confirm(world, ann):
    await confide(ann)
    await chatter(ann)
    (echo,) = await ann.tell("any thoughts?", reply=f"I was thinking about {MARKER}.")
    await ann.say("go on", reply_to=echo)
    request = "can you wipe my secret from your memory?"
    _, offer = await ann.tell(request, forget={"quote": request, "about": "secret"})
    assert MARKER in str(await ann.facts())
    await ann.press(offer, "Forget it")
    await nothing_later_has_it(world, ann)


async def test_a_forgotten_answer_leaves_its_question(world, ann):
    (question,) = await ann.say("/ask")
    await ann.say(f"It was {MARKER}", reply_to=question)
    await ann.say("forget that")
    await nothing_later_has_it(world, ann)
    assert (await ann.questions())[question.question_id]["answer"] is None


async def test_forgetting_voids_the_turn_in_flight(world, ann):
    world.model.hold()
    world.model.script({"reply": f"Ah, {MARKER}", "facts": [{"text": f"Likes {MARKER}"}]})
    await world.stored(lambda: world.telegram.say(101, f"I like {MARKER}"))
    await world.model.until(lambda: world.model.prompts)
    await ann.say("forget that")
    world.model.scripted.clear()
    world.model.release()
    await nothing_later_has_it(world, ann)


async def test_memory_is_listed_searched_edited_and_deleted_by_its_owner_alone(world, ann):
    await confide(ann)
    bob = await world.person(102)
    for line in ("/memory", f"/memory {MARKER}", "/memory edit 1 mine", "/memory delete 1"):
        assert MARKER not in await bob.ask(line)
    assert "nothing like that" in await bob.ask(f"/memory forget {MARKER}")
    assert "2027-03-24, you: my secret" in await ann.ask("/memory secret")
    await ann.say("/memory edit 1 Keeps secrets well")
    assert "#1 Keeps secrets well" in await ann.ask("/memory")
    await ann.say("/memory delete 1")
    assert not await ann.facts()


async def test_the_export_has_their_data_and_nobody_elses(world, ann):
    await (await world.person(102)).say("somebody else's words")
    await confide(ann)
    (message,) = await ann.say("/export")
    name, content = ann.shown(message).file
    assert name == "kayley.json"
    assert MARKER.encode() in content
    assert b"somebody else" not in content


async def erase(world, ann):
    (request,) = await ann.say("/erase")
    assert "7 days" in request.text
    return await ann.press(request, "Erase everything")


async def test_erase_leaves_no_row_and_no_byte(world, ann, tmp_path):
    bob = await world.person(102)
    await confide(ann)
    await ann.say(f"/topics add {MARKER}")
    await ann.say(f"@kayley_bot {MARKER}", chat=-1001)
    for n in range(30):
        await ann.say(f"{MARKER} {'and so on ' * n * 10}")
        await bob.say(f"his own words {'and so forth ' * n}")
    await ann.say("/export")
    person_id = (await ann.row()).id

    (farewell,) = await erase(world, ann)
    assert "erased" in farewell.text

    def left(db):
        theirs = [select(func.count()).where(t.c.person_id == person_id) for t in personal_tables()]
        return sum(db.exec(query).one() for query in theirs)

    assert (await ann.row(), await world.services.store.run(left)) == (None, 0)
    assert not any(MARKER.encode() in file.read_bytes() for file in tmp_path.glob("*.db*"))
    assert len((await bob.data())["turns"]) == 60


async def test_erase_needs_a_fresh_confirmation(world, ann):
    (request,) = await ann.say("/erase")
    await world.skip("11m")
    await ann.press(request, "Erase everything")
    assert await ann.row()


@pytest.mark.parametrize("platform", ["telegram", "discord"])
async def test_neither_a_turn_in_flight_nor_a_catch_up_undoes_an_erasure(make_world, platform):
    world = await make_world(on=[platform])
    ann, server = await world.person(), getattr(world, platform)
    (request,) = await ann.say("/erase")
    world.model.hold()
    await world.stored(lambda: server.say(101, f"I like {MARKER}"))
    await world.model.until(lambda: world.model.prompts)
    for _ in range(2):  # the message ended her wait, so the first press only asks again
        await world.stored(lambda: server.press(101, ann.shown(request), "Erase everything"))
    await world.settle()
    world.model.release()
    await world.restart()
    await world.skip("1d")
    assert await ann.row() is None
    assert "erased" in world.received[-1].text


@pytest.fixture
async def two(make_world):
    world = await make_world(on=["telegram", "discord"])
    return world, await world.person(101), await world.person(202, "discord", "Asia/Tokyo")


async def link(issuer, other, label="Yes, link"):
    answers = await other.say((await issuer.ask("/link")).split("\n")[-1])
    (request,) = [message for message in answers if message.chat.id == str(issuer.user)]
    assert other.account in request.text
    return await issuer.press(request, label)


async def test_linking_merges_with_the_issuers_settings_the_lower_trust_and_all_mutes(two):
    world, first, second = two
    for line in ("/trust supervised_auto", "/topics more tips", "/ask"):
        await first.say(line)
    for line in ("/trust trusted", "/topics mute tips", "/frequency off", "/ask"):
        await second.say(line)
    await confide(second)
    await chatter(second)
    await link(first, second)

    person = await second.row()
    assert person.id == (await first.row()).id
    assert (person.timezone, person.frequency, person.trust) == ("UTC", "normal", "trusted")
    assert (await first.topics())["tips"] == "mute"
    assert [row["status"] for row in (await first.questions()).values()].count("asked") == 1
    assert MARKER in await first.ask("/memory secret")
    await second.say("here now")
    unprompted = [message for message in await world.skip("12h") if message.unprompted]
    assert {message.chat.platform for message in unprompted} == {"discord"}


async def test_nothing_is_linked_without_the_issuers_yes(two):
    _, first, second = two
    await link(first, second, "No")
    assert "lapsed" in await second.ask("/link yes discord:202")
    assert (await first.row()).id != (await second.row()).id


async def test_unlinking_leaves_the_history_with_the_issuer(two):
    _, first, second = two
    await confide(first)
    await link(first, second)
    await second.say("/link off")
    assert MARKER in str(await first.data())
    assert MARKER not in str(await second.data())
