"""What goes to a model, and the shape of what comes back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import (
    BaseModel,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
)

from core.text import storable

Schema = dict[str, Any]

# What both Gemini and llama.cpp accept. Other constraints are checked when the answer is read.
_KEYWORDS = {"type", "description", "enum", "format", "required"}
_BOUNDS = {"minimum", "maximum", "minItems", "maxItems"}
# A reasoning model that is held to a schema may think inside the first string.
_THOUGHT = re.compile(r"\A\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)
_SILENCE = "…"


@dataclass(frozen=True)
class Line:
    hers: bool
    text: str


@dataclass(frozen=True)
class Media:
    mime: str
    content: bytes


@dataclass(frozen=True)
class Prompt:
    system: str
    lines: Sequence[Line]
    media: Sequence[Media] = ()  # belongs to the last line

    def alternating(self) -> list[Line]:
        """The lines as strict providers want them: in turns, the person's first and last."""
        turns = [Line(hers=False, text="")]
        for line in self.lines:
            if line.hers != turns[-1].hers:
                turns.append(line)
            elif line.text:
                turns[-1] = Line(line.hers, f"{turns[-1].text}\n\n{line.text}".lstrip("\n"))
        if turns[-1].hers:
            turns.append(Line(hers=False, text=""))
        return [turn if turn.text.strip() else Line(turn.hers, _SILENCE) for turn in turns]


class Answer(BaseModel):
    """The base of every answer's shape, and of the shapes inside one.

    An invalid optional field takes its default and an invalid list item is dropped; an invalid
    required field fails. Strings are trimmed and storable. The model sees fields' descriptions,
    but no docstring.
    """

    @classmethod
    def compact_schema(cls) -> Schema:
        """The JSON schema for a provider. It is shared: don't change it."""
        return _schema(cls)

    @field_validator("*", mode="wrap")
    @classmethod
    def _lenient(
        cls, value: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        value = cleaned(value)
        try:
            return validate(value)
        except ValidationError:
            pass
        try:
            return validate(_valid_items(value, validate) if isinstance(value, list) else value)
        except ValidationError:
            field = cls.model_fields[info.field_name or ""]
            if field.is_required():
                raise
            return field.get_default(call_default_factory=True, validated_data=info.data)


def cleaned(value: Any) -> Any:
    """A JSON value whose strings are trimmed, storable and free of the model's thoughts."""
    match value:
        case str():
            return _THOUGHT.sub("", storable(value)).strip()
        case list():
            return [cleaned(item) for item in value]
        case dict():
            return {cleaned(key): cleaned(item) for key, item in value.items()}
    return value


def _valid_items(items: list[Any], validate: ValidatorFunctionWrapHandler) -> list[Any]:
    kept: list[Any] = []
    for item in items:
        try:
            validate([*kept, item])
        except ValidationError as error:
            if any(fault["loc"] or fault["type"] != "too_short" for fault in error.errors()):
                continue
        kept.append(item)
    return kept


@cache
def _schema(shape: type[Answer]) -> Schema:
    whole = shape.model_json_schema()
    return _compact(whole | {"description": ""}, whole.get("$defs", {}))


def _compact(node: Schema, definitions: Schema) -> Schema:
    node = dict(node)
    if reference := node.pop("$ref", None):
        target = definitions[reference.rpartition("/")[2]]
        return _compact(target | {"description": ""} | node, definitions)
    options = [option for option in node.pop("anyOf", ()) if option.get("type") != "null"]
    options += node.pop("oneOf", ())
    if len(options) == 1:  # leaving an optional field out says the same as null
        return _compact(options[0] | node, definitions)
    if "const" in node:
        node["enum"] = [node["const"]]
    kept = {k: v for k, v in node.items() if k in _BOUNDS or (k in _KEYWORDS and v)}
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            kept[key] = _compact(node[key], definitions)
    for key, members in (("anyOf", options), ("prefixItems", node.get("prefixItems"))):
        if members:
            kept[key] = [_compact(member, definitions) for member in members]
    if fields := node.get("properties"):
        kept["properties"] = {name: _compact(field, definitions) for name, field in fields.items()}
    return kept
