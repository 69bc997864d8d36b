"""The same platform under an independent model of Discord, with servers that she has cached."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest
import simcord
from discord import ChannelType

from bot.discord import gateway
from bot.discord.platform import DiscordPlatform
from core import config
from core.protocol import Button, Chat, Outgoing, Quoted


@pytest.fixture
def platform():
    nowhere = "127.0.0.1:9"  # simcord replaces both transports
    return DiscordPlatform(
        config.Discord(api_url=f"http://{nowhere}/api/v10", gateway_url=f"ws://{nowhere}")
    )


@pytest.fixture
def simulation(platform, door, monkeypatch):
    """Entered by each test, since simcord must start and stop in one task."""
    connected = asyncio.Event()

    async def stay_connected(*_):
        connected.set()
        await asyncio.Future()

    @asynccontextmanager
    async def run():
        async with simcord.run(platform.client) as env:
            listening = asyncio.create_task(platform.listen(door))
            await connected.wait()
            yield env
            listening.cancel()
            with suppress(asyncio.CancelledError):
                await listening

    monkeypatch.setattr(gateway, "stay_connected", stay_connected)
    return run()


async def test_a_direct_conversation_with_a_reply_and_a_reaction(simulation, platform, door):
    async with simulation as env:
        ada = env.create_user("ada")
        await ada.send_dm("hello")
        chat = door.events[0].chat
        asked = await platform.send(Outgoing(1, "n", chat, "What do you *keep*?"))
        reference = {"channel_id": str(ada.dm_channel.id), "message_id": asked}
        await ada.send_dm("letters", reference=reference)
        env.backend.set_reaction(ada.dm_channel.id, int(asked), "👍", ada.id, True)
        await env.settle()
        hello, reply, reaction = door.events
        assert (chat, hello.sender.name) == (Chat(platform="discord", id=str(ada.id)), "ada")
        assert reply.reply_to == Quoted(message_id=asked, text="What do you *keep*?")
        assert (reaction.message_id, reaction.added, reaction.chat) == (asked, ("👍",), chat)


async def test_a_slash_command_is_answered_with_a_button_that_works(simulation, platform, door):
    async with simulation as env:
        ada = env.create_user("ada")
        result = await ada.slash("curiosity", choice="chatty")
        [command] = door.events
        assert (command.line, result.deferred, result.ephemeral) == (
            "curiosity chatty",
            True,
            False,
        )
        buttons = [[Button("Ask now", "ask")]]
        sent = await platform.send(
            Outgoing(1, "n", command.chat, "Done.", buttons=buttons, handle=command.handle)
        )
        assert (str(result.response.id), result.response.content) == (sent, "Done.")
        await ada.click(result.response, label="Ask now")
        assert door.events[1].line == "ask"


async def test_in_a_channel_she_hears_only_what_is_meant_for_her(simulation, platform, door):
    async with simulation as env:
        guild = env.create_guild()
        channel = guild.create_text_channel("general")
        ada, bo = (guild.add_member(env.create_user(name)) for name in ("ada", "bo"))
        await ada.send(channel, "morning all")
        said = await ada.send(channel, f"{platform.client.user.mention} say hi to {bo.mention}")
        overheard, mention = door.events
        assert (overheard.type, mention.text) == ("overheard", "say hi to @bo")
        assert (mention.chat.id, mention.chat.server) == (str(channel.id), str(guild.id))

        await platform.send(Outgoing(1, "n", mention.chat, "hi @everyone", reply_to=str(said.id)))
        hers = channel.last_message
        assert (hers.reference.message_id, hers.mention_everyone) == (said.id, False)
        await bo.send(channel, "hi back", reply_to=hers)
        assert (door.events[2].text, door.events[2].reply_to.hers) == ("hi back", True)
        assert (await ada.slash(channel, "ask")).ephemeral


async def test_a_thread_is_a_chat_of_its_own(simulation, platform, door):
    async with simulation as env:
        guild = env.create_guild()
        channel = guild.create_text_channel("general")
        ada = guild.add_member(env.create_user("ada"))
        await env.settle()
        await platform.client.get_channel(channel.id).create_thread(
            name="aside", type=ChannelType.public_thread
        )
        [thread] = channel.threads
        await ada.send(thread, f"{platform.client.user.mention} hello")
        await platform.send(Outgoing(1, "n", door.events[0].chat, "in here"))
        assert thread.last_message.content == "in here"
