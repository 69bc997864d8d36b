"""Any OpenAI-compatible server, through the openai library."""

import asyncio
import base64
import json
import logging
import re
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any

import openai

from core import config
from core.llm.errors import BadAnswer
from core.llm.prompt import Media, Prompt, Schema
from core.llm.provider import OUTPUT_TOKENS, Cause, Failure

API_URL = "https://api.openai.com/v1"
# llama.cpp and Ollama answer 500 to media that they can't read, and to output they can't parse.
_PROMPTS_FAULT = re.compile(r"image|audio|failed to parse|expected .*format", re.IGNORECASE)


async def connect(settings: config.Model) -> "OpenAI":
    return await asyncio.to_thread(OpenAI, settings)


class OpenAI:
    def __init__(self, settings: config.Model) -> None:
        logging.getLogger("openai").setLevel(logging.WARNING)  # below that, it logs prompts
        url = settings.base_url or API_URL
        self._name = settings.name
        # OpenAI's newer models refuse the older name, which is the only one that Ollama knows.
        self._token_limit = "max_completion_tokens" if url == API_URL else "max_tokens"
        self._client = openai.AsyncOpenAI(
            base_url=url,
            api_key=settings.api_key.get_secret_value() or "none",
            max_retries=0,
            timeout=None,
        )
        self._completions = self._client.chat.completions

    async def stream(self, prompt: Prompt, schema: Schema) -> AsyncGenerator[str, None]:
        form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        finish = None
        with _translated():
            async with await self._completions.create(
                model=self._name,
                messages=_messages(prompt, schema),
                stream=True,
                extra_body={"response_format": form, self._token_limit: OUTPUT_TOKENS},
            ) as chunks:
                async for chunk in chunks:
                    for choice in chunk.choices or ():
                        yield (choice.delta and choice.delta.content) or ""
                        finish = choice.finish_reason or finish
        if finish is None:
            raise Failure(Cause.CONNECTION)
        if finish in ("length", "content_filter"):
            raise BadAnswer(f"the provider ended the answer with {finish}")

    async def check(self) -> None:
        with _translated():
            listed = {
                model.id.removesuffix(":latest") async for model in self._client.models.list()
            }
            if self._name not in listed:  # llama.cpp answers to any name: only a call can tell
                await self._completions.create(
                    model=self._name,
                    messages=[{"role": "user", "content": "Hello"}],
                    extra_body={self._token_limit: 16},
                )

    async def close(self) -> None:
        await self._client.close()


def _messages(prompt: Prompt, schema: Schema) -> list[Any]:
    # Local servers hold the model to the schema without ever showing it.
    shown = json.dumps(schema, separators=(",", ":"), ensure_ascii=False)
    system = f"{prompt.system}\n\nAnswer in JSON of this schema: {shown}"
    messages: list[dict[str, Any]] = [{"role": "system", "content": system}]
    messages += [
        {"role": "assistant" if line.hers else "user", "content": line.text}
        for line in prompt.alternating()
    ]
    if prompt.media:
        text = {"type": "text", "text": messages[-1]["content"]}
        messages[-1]["content"] = [text, *map(_part, prompt.media)]
    return messages


def _part(media: Media) -> dict[str, Any]:
    data = base64.b64encode(media.content).decode()
    if media.mime.startswith("image/"):
        return {"type": "image_url", "image_url": {"url": f"data:{media.mime};base64,{data}"}}
    kind = "wav" if "wav" in media.mime else "mp3"
    return {"type": "input_audio", "input_audio": {"data": data, "format": kind}}


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except openai.APIConnectionError:
        raise Failure(Cause.CONNECTION) from None
    except openai.APIError as error:
        response = getattr(error, "response", None)  # an error inside a stream has none
        status = response.status_code if response else 500
        rejected = status == 500 and isinstance(error.body, dict)
        rejected = rejected and bool(_PROMPTS_FAULT.search(error.message))
        wait = response.headers.get("Retry-After") if response else None
        raise Failure(Cause.REQUEST if rejected else Cause.of(status), wait) from None
    except (ValueError, TypeError, AttributeError):  # the library, on a body that isn't OpenAI's
        raise Failure(Cause.SERVER) from None
