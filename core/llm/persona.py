"""Who she is: the built-in Kayley, an operator's text, or a character card."""

import base64
import io
import logging
import re
import unicodedata
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import from_json

from core.limits import CARD_BYTES, MB
from core.text import Problem, clip, storable

log = logging.getLogger(__name__)

NAME = "Kayley"
PERSONA_CHARS = 3_500

_PNG = b"\x89PNG\r\n\x1a\n"
_JSON = re.compile(r'\s*\{\s*"')
_NAMED = re.compile(r"\A(?:Name:[ \t]*(.+)|You are ([A-Z][\w'-]*(?: [A-Z][\w'-]*){0,2})[,.:])")
_CHARACTER = re.compile(r"\{\{char\}\}|<bot>|<char>", re.IGNORECASE)
_USER = re.compile(r"\{\{user\}\}|<user>", re.IGNORECASE)
_UNSPOKEN = re.compile(
    r"\{\{(?:original|//[^{}]*|(?:comment|hidden_key):[^{}]*)\}\}|<start>\n?", re.IGNORECASE
)


@dataclass(frozen=True)
class Persona:
    name: str
    text: str


class _Card(BaseModel):
    """The fields that say who a character is. Greetings and lorebooks are for role play."""

    name: str = Field(pattern=r"\S")
    nickname: str | None = None
    description: str | None = None
    personality: str | None = None
    scenario: str | None = None
    system_prompt: str | None = None
    mes_example: str | None = None


def load_persona(path: Path | None) -> Persona:
    """The persona in `path`, or the built-in one. Raises `Problem`.

    A text file names her by opening with "You are Ada," or with a line "Name: Ada".
    """
    if path is None:
        return _persona(NAME, files("core.llm").joinpath("persona.txt").read_text(encoding="utf-8"))
    content = _read(path)
    if content.startswith(_PNG):
        return _from_card(path, _embedded(path, content))
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Problem(f"{path} is neither UTF-8 text nor a PNG card; save it as one.") from None
    if path.suffix.lower() == ".json" or _JSON.match(text):
        return _from_card(path, text)
    if "\0" in text or not text.strip():
        raise Problem(f"{path} has no readable text; describe the character in it, as UTF-8.")
    named = _NAMED.match(unicodedata.normalize("NFKC", text).lstrip())
    return _persona(clip(named[1] or named[2], 64) if named else NAME, text)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(CARD_BYTES + 1)
    except OSError as error:
        raise Problem(f"Can't read {path} ({error.strerror}); check persona.file.") from None
    if len(content) > CARD_BYTES:
        raise Problem(f"{path} is over the limit of {CARD_BYTES // MB} MB; export it as JSON.")
    return content


def _embedded(path: Path, content: bytes) -> bytes:
    from PIL import Image, PngImagePlugin

    try:
        with Image.open(io.BytesIO(content), formats=["PNG"]) as image:
            assert isinstance(image, PngImagePlugin.PngImageFile)
            chunks = {key.lower(): value for key, value in image.text.items()}
        card = base64.b64decode(chunks.get("ccv3") or chunks.get("chara") or "")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise Problem(f"{path} is a damaged PNG; export the card again, as PNG or JSON.") from None
    if not card:
        raise Problem(f"{path} is a picture with no character card in it; use the original file.")
    return card


def _from_card(path: Path, source: str | bytes) -> Persona:
    try:
        whole: Any = from_json(source)
    except ValueError as error:
        raise Problem(f"The card in {path} is not valid JSON ({error}); export it again.") from None
    try:
        card = _Card.model_validate(whole.get("data", whole))
    except (ValueError, AttributeError):
        raise Problem(f"{path} is no character card with a name; export it as V2 or V3.") from None
    name = clip(card.nickname or "", 64) or clip(card.name, 64)
    sections = (
        ("", card.system_prompt),
        ("Personality: ", card.personality),
        ("", card.description),
        ("Scenario: ", card.scenario),
        ("How you talk:\n", card.mes_example),
    )
    written = [label + text.strip() for label, text in sections if text and text.strip()]
    if not written:
        raise Problem(f"The card in {path} says nothing of the character; give it a description.")
    return _persona(name, "\n\n".join([f"You are {name}.", *written]))


def _persona(name: str, text: str) -> Persona:
    text = _UNSPOKEN.sub("", "\n".join(storable(text).splitlines()))
    text = _CHARACTER.sub(lambda _: name, _USER.sub("the person", text)).strip()
    if len(text) > PERSONA_CHARS:
        log.warning(
            "The persona has %d characters; she uses at most the first %d.",
            len(text),
            PERSONA_CHARS,
        )
        text = _cut(text[:PERSONA_CHARS])
    return Persona(storable(name), text)


def _cut(text: str) -> str:
    """Ends at the best break in the last quarter."""
    for mark in ("\n\n", "\n", ". ", "。", " "):
        if (at := text.rfind(mark, len(text) * 3 // 4)) > 0:
            return text[: at + len(mark)].rstrip()
    return text
