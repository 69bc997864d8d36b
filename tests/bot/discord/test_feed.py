import asyncio
import random

import pytest

from tests.wire.discord import Fault


async def test_a_message_delivered_twice_has_one_key(platform, server, door):
    server.repeat(server.say(7, "hello"))
    await server.until(lambda: len(door.offered) == 2)
    assert door.texts(7) == ["hello"]


async def test_messages_wait_in_order_until_the_door_can_store_them(platform, server, door, heard):
    door.broken = True
    server.say(7, "one")
    await server.until(lambda: door.failures > 1)
    server.say(7, "two")
    door.broken = False
    await heard(2)
    assert door.texts(7) == ["one", "two"]


async def test_what_was_said_while_she_was_down_arrives_in_order(running, server, door, heard):
    async with running():
        server.say(7, "before")
        await heard(1)
    missed = [f"missed {n}" for n in range(205)]
    for text in missed:
        server.say(7, text)
    server.say(8, "from someone with no cursor")
    async with running():
        await heard(206)
    assert [event.text for event in door.offered] == ["before", *missed]
    assert server.count("history") == 3


async def test_a_live_event_never_overtakes_the_same_persons_gap(running, server, door, heard):
    door.positions["7"] = server.say(7, "stored")
    missed = server.say(7, "missed")
    server.fault_hook = lambda call: Fault(502) if call.name == "history" else None
    async with running():
        server.react(7, missed, "👍")
        server.say(7, "live")
        server.say(8, "someone else")
        assert [event.text for event in await heard(1)] == ["someone else"]
        server.fault_hook = None
        await heard(4)
    assert [event.type for event in door.offered[1:]] == ["message", "reaction", "message"]
    assert door.texts(7) == ["missed", "live"]


async def test_a_live_message_does_not_wait_for_other_peoples_gaps(running, server, door, heard):
    door.positions = {str(user): "1" for user in range(1000, 3000)}
    door.positions["7"] = server.say(7, "stored")
    server.say(7, "missed")
    hers = server.direct_channel(7).id
    server.fault_hook = lambda call: (
        Fault("hang") if call.name == "history" and call.path["channel_id"] != hers else None
    )
    async with running():
        server.say(7, "live")
        await heard(2)
    assert door.texts(7) == ["missed", "live"]


async def test_a_chat_that_can_not_be_read_holds_nothing_up(running, server, door, heard):
    door.positions["7"] = "1"
    server.fail("history", Fault(403, code=50001))
    async with running():
        server.say(7, "live")
        assert (await heard(1))[0].text == "live"


async def test_a_resumed_session_replays_events_and_reads_no_history(platform, server, door, heard):
    server.say(7, "one")
    await heard(1)
    server.gateway.drop()
    server.say(7, "two")
    await heard(2)
    assert (door.texts(7), server.gateway.resumed, server.count("history")) == (
        ["one", "two"],
        1,
        0,
    )


async def test_a_lost_session_is_made_up_from_history(platform, server, door, heard):
    server.say(7, "one")
    await heard(1)
    door.broken = True
    server.say(7, "two")
    await server.until(lambda: door.failures)
    server.gateway.drop(resumable=False)
    server.say(7, "three")
    await server.until(lambda: server.gateway.identified == 2)
    server.say(7, "four")
    door.broken = False
    await heard(4)
    assert door.texts(7) == ["one", "two", "three", "four"]


async def test_she_outlasts_a_gateway_that_is_down_from_the_start(running, server, heard):
    server.gateway.refusing = True

    async def recover():
        await server.until(lambda: server.gateway.refused > 10)
        server.gateway.refusing = False

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(recover())
        async with running():
            server.say(7, "hello")
            assert (await heard(1))[0].text == "hello"


async def test_she_starts_afresh_when_resuming_keeps_failing(platform, server, door, heard):
    server.say(7, "one")
    await heard(1)
    server.gateway.refusing = True
    server.gateway.drop()
    server.say(7, "two")
    await server.until(lambda: server.gateway.refused > 10)
    server.gateway.refusing = False
    await heard(2)
    assert (door.texts(7), server.gateway.identified) == (["one", "two"], 2)


@pytest.mark.parametrize("seed", range(3))
async def test_no_mix_of_stops_and_faults_loses_or_reorders_a_message(running, server, door, seed):
    chance, said = random.Random(seed), {user: [] for user in (1, 2, 3)}
    door.positions = {str(user): "1" for user in said}
    faults = [None, None, None, Fault(502), Fault("drop"), Fault(429)]
    server.fault_hook = lambda call: (
        chance.choice(faults) if call.name in ("open", "history") else None
    )

    def speak():
        user = chance.choice(list(said))
        said[user].append(text := str(len(said[user])))
        server.say(user, text)

    for _ in range(4):
        speak()
        async with running():
            for _ in range(30):
                speak()
                door.broken = chance.random() < 0.3
                if chance.random() < 0.15:
                    server.gateway.drop(resumable=chance.random() < 0.5)
                await asyncio.sleep(chance.choice([0, 0.003]))
    door.broken = False
    async with running():
        await server.until(lambda: len(door.events) == sum(map(len, said.values())))
    assert {user: door.texts(user) for user in said} == said
