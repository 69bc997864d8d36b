"""Surprises on request."""

from core.commands.basics import introduction
from core.commands.curiosity import ask_now
from core.commands.table import command
from core.commands.topics import named
from core.services import Errand, Step, Visit
from core.surprise import compose
from core.text import Problem


@command("surprise", "Get a surprise now, on any topic or on one", "topic", "weather")
def surprise(visit: Visit, argument: str) -> Errand:
    services, person_id = visit.services, visit.person.id
    wanted = named(visit, argument) if argument else None
    if wanted and wanted.state == "mute":
        raise Problem(f"You've muted {wanted.name}. /topics reset {wanted.name} brings it back.")

    async def errand() -> Step:
        brief = await services.visit(person_id, lambda visit: compose.brief(visit, bool(wanted)))
        if brief is None:
            return lambda _: None
        made = await compose.compose(services.model, brief, wanted)

        def step(visit: Visit) -> None:
            if visit.person.epoch != brief.portrait.epoch:
                raise Problem("I've dropped that one, as I had to forget something. Ask again?")
            compose.send(visit, made)

        return step

    return errand


@command("welcome")
def welcome(visit: Visit, hints: str) -> Errand:
    """The terminal's opening: who she is, a surprise and a question."""
    compose_one = surprise(visit, "")

    async def errand() -> Step:
        send_it = await compose_one()

        def step(visit: Visit) -> None:
            visit.say(f"{introduction(visit)}\n\n{hints}".strip())
            send_it(visit)
            if visit.person.curiosity:
                ask_now(visit, None)

        return step

    return errand
