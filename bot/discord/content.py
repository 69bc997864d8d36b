"""An outgoing message, as the arguments that discord.py's ways of sending share."""

import io

import discord

from bot.discord import markup
from core.protocol import Outgoing


def text(message: Outgoing) -> str:
    return markup.render(message.text, message.markdown, message.preview)


def files(message: Outgoing) -> list[discord.File]:
    if not message.file:
        return []
    return [discord.File(io.BytesIO(message.file.content), message.file.name)]
