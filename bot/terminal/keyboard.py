"""A live prompt: line editing, completion, and her answer as it streams."""

import asyncio

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.patch_stdout import patch_stdout

from bot.terminal.session import FORMS, Session


async def converse(session: Session) -> None:
    names = [f"/{name}" for name in (*(c.name for c in session.companion.commands), *FORMS, "quit")]

    def prompt_text() -> str:
        draft = session.terminal.draft
        return f"    {draft}\n\n> " if draft else "> "

    prompt: PromptSession[str] = PromptSession(
        prompt_text,
        completer=WordCompleter(names, sentence=True),
        complete_while_typing=False,
        refresh_interval=0.2,
    )
    with patch_stdout():
        async with asyncio.TaskGroup() as answering:  # they may type on while she thinks
            while not session.is_farewell(line := await _read(prompt)):
                answering.create_task(session.take(line))


async def _read(prompt: PromptSession[str]) -> str:
    try:
        return await prompt.prompt_async()
    except (EOFError, KeyboardInterrupt):
        return "/quit"
