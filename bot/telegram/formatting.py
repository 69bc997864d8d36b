"""Text as Telegram shows it: plain characters, and entities that format them."""

import re
from collections import Counter
from dataclasses import dataclass

from telegram import MessageEntity
from telegram.constants import MessageLimit

_MARKUP = re.compile(r"[*_`]|~~|\]\(|^ {0,3}[#>+-]", re.MULTILINE)
# Markdown would swallow these, though in a chat they nearly always mean themselves: HTML, prices,
# paths, "a || b", "2*3", "__init__" and ">_<". Each is hidden from the parser behind one of
# Unicode's noncharacters, which keeps every offset, and needs no care inside code.
_LITERAL = re.compile(
    r"[<&$\\]|\|\||__+|(?<=[0-9A-Za-z)])\*+(?=[0-9A-Za-z(])|^>(?=\S)", re.MULTILINE
)
_CHARACTERS = "<&$\\|_*>"
_STAND_INS = "".join(chr(0xFDD0 + at) for at in range(len(_CHARACTERS)))
_HIDE = str.maketrans(_CHARACTERS, _STAND_INS)
_REVEAL = str.maketrans(_STAND_INS, _CHARACTERS)

_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)
# An address such as https://example.org/@name is matched only so as to be passed over.
_MENTION = re.compile(r"https?://(?:[a-z0-9-]+\.)+[a-z]{2,6}/[\w/@.-]*|\B(@\w{2,})", re.ASCII)
_SHIELDS = {MessageEntity.CODE, MessageEntity.PRE, MessageEntity.TEXT_LINK}


@dataclass(frozen=True)
class Formatted:
    text: str
    entities: tuple[MessageEntity, ...] = ()


def units(text: str) -> int:
    """The length in UTF-16 units, in which Telegram counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def formatted(text: str, markdown: bool) -> Formatted:
    """`text`, pinging nobody. Markdown that would lose something is shown as it was written."""
    rendered = _rendered(text) if markdown and _MARKUP.search(text) else None
    return _without_pings(rendered or Formatted(text))


def _rendered(source: str) -> Formatted | None:
    from telegramify_markdown import convert

    hidden = _LITERAL.sub(lambda literal: literal[0].translate(_HIDE), source)
    text, found = convert(hidden, latex_escape=False)
    text = text.translate(_REVEAL).rstrip()
    end = units(text)
    entities = tuple(
        MessageEntity(
            entity.type,
            entity.offset,
            min(entity.length, end - entity.offset),
            url=entity.url and entity.url.translate(_REVEAL),
            language=entity.language and entity.language.translate(_REVEAL),
        )
        for entity in found
        if entity.offset < end
        and entity.type != MessageEntity.CUSTOM_EMOJI
        # A tg://user link is a mention.
        and (entity.type != MessageEntity.TEXT_LINK or _WEB_ADDRESS.fullmatch(entity.url or ""))
    )
    kept = text + "".join(entity.url or entity.language or "" for entity in entities)
    lost = Counter(source) - Counter(kept)
    if not text or any(character.isalnum() or not character.isascii() for character in lost):
        return None
    return Formatted(text, entities)


def _without_pings(message: Formatted) -> Formatted:
    """Telegram turns any @name into a mention by itself, except inside code or a link."""
    text = message.text
    if "@" not in text:
        return message
    spans = [(units(text[: m.start()]), len(m[1])) for m in _MENTION.finditer(text) if m[1]]
    shields = [(e.offset, e.offset + e.length) for e in message.entities if e.type in _SHIELDS]
    entities = message.entities + tuple(
        MessageEntity(MessageEntity.CODE, start, length)
        for start, length in spans
        if not any(begin <= start < end for begin, end in shields)
    )
    if spans and len(entities) > MessageLimit.MESSAGE_ENTITIES:  # the rest would be ignored
        entities = (MessageEntity(MessageEntity.PRE, 0, units(text)),)
    return Formatted(text, entities)
