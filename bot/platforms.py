"""The platforms that a config turns on. Only their libraries are imported."""

from core.config import Config
from core.protocol import Platform


def configured(config: Config) -> list[Platform]:
    platforms: list[Platform] = []
    if config.telegram.token:
        from bot.telegram.platform import TelegramPlatform

        platforms.append(TelegramPlatform(config.telegram))
    if config.discord.token:
        from bot.discord.platform import DiscordPlatform

        platforms.append(DiscordPlatform(config.discord))
    return platforms
