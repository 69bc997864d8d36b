"""The main job, written once and run on every platform."""

import pytest

EVERYWHERE = pytest.mark.parametrize("platform", ["telegram", "discord", "terminal"])


@EVERYWHERE
@pytest.mark.parametrize("model", [True, False], ids=["model", "no model"])
async def test_she_asks_links_the_answer_surprises_and_learns(make_world, platform, model):
    world = await make_world(on=[platform], model=model)
    person = await world.person()
    await person.say("/frequency off")
    await person.say("/curiosity chatty")
    older, newer = await world.skip_to("question", 2)

    await world.restart()
    await person.say("The lake behind my grandmother's house", reply_to=older)
    questions = await person.questions()
    assert questions[older.question_id]["status"] == "answered"
    assert questions[older.question_id]["answer"] == "The lake behind my grandmother's house"
    assert questions[newer.question_id]["status"] == "asked"

    await person.say("/curiosity off")
    await person.say("/frequency normal")
    (surprise,) = await world.skip_to("surprise")
    topic, before = surprise.topics[1], await person.topics()
    await person.react(surprise, "👍")
    assert (before[topic], (await person.topics())[topic]) == ("normal", "preferred")
    await person.unreact(surprise, "👍")
    assert await person.topics() == before


@EVERYWHERE
async def test_the_reply_button_and_the_less_button_work(make_world, platform):
    world = await make_world(on=[platform])
    person = await world.person()
    (question,) = await person.say("/ask")
    (holding,) = await person.press(question, "Reply")
    assert question.text in holding.text
    assert holding.labels == ["Cancel"]
    await person.say("Mostly my sister")
    assert (await person.questions())[question.question_id]["answer"] == "Mostly my sister"

    (surprise,) = await person.say("/surprise tips")
    await person.press(surprise, "Less tips")
    assert (await person.topics())["tips"] == "dislike"


@EVERYWHERE
async def test_every_command_answers_with_no_argument(make_world, platform, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world = await make_world(on=[platform])
    person = await world.person()
    for command in world.companion.commands:
        assert await person.ask(f"/{command.name}"), command.name


@pytest.mark.parametrize("model", [True, False], ids=["model", "no model"])
async def test_an_evening_chatter_gets_both_kinds_all_month(make_world, model):
    world = await make_world(model=model)
    person = await world.person()
    await world.skip("9h")
    for week in range(4):
        kinds = set()
        for day in range(7):
            for _ in range(2):
                await person.say(f"Evening! It was day {day} of week {week} at the workshop")
                await world.skip("2m")
            kinds |= {m.kind for m in await world.skip("23h 56m")}
        assert {"question", "surprise"} <= kinds
    unprompted = [message for message in world.received if message.unprompted]
    assert all(8 <= message.at.hour < 22 for message in unprompted)
    assert len({message.text for message in unprompted}) == len(unprompted)
