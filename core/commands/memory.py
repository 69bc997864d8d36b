"""What she remembers, and what she has promised to bring up."""

from collections.abc import Sequence

from core.commands.table import Usage, await_message, command, number, verb_and_rest
from core.memory import facts
from core.memory.facts import FACT_CHARS, Fact
from core.memory.overlap import share_in
from core.memory.recall import recall
from core.privacy import forget
from core.protocol import Button, Kind
from core.reminders import reminders
from core.reminders.reminders import Reminder
from core.services import Visit
from core.text import Problem, clip

PAGE = 15


@command(
    "memory",
    "List or search what she remembers, to edit or delete it",
    "WORDS | edit N TEXT | delete N | forget WORDS | page N",
    "delete 3",
)
def memory(visit: Visit, argument: str) -> None:
    verb, rest = verb_and_rest(argument)
    match verb:
        case "" | "page" | "list":
            _list(visit, number(rest or "1"))
        case "edit":
            _edit(visit, *verb_and_rest(rest))
        case "delete" | "remove":
            facts.remove(visit.db, _fact(visit, rest))
            forget.interrupt(visit)
            visit.say(
                "Deleted. To have me forget the messages behind it too: /memory forget WORDS."
            )
        case "forget":
            found = forget.mentioning(visit, rest) if rest else forget.last_exchange(visit)
            forget.offer(visit, found)
        case "confirm":
            forget.confirm(visit, rest)
        case _:
            _search(visit, rest if verb == "search" else argument)


def _lines(known: Sequence[Fact]) -> list[str]:
    return [f"#{fact.id} {fact.text}" for fact in known]


def _list(visit: Visit, page: int) -> None:
    known = facts.current(visit.db, visit.person.id, max(page, 1) * PAGE + 1)
    shown = known[max(page - 1, 0) * PAGE :][:PAGE]
    if not shown:
        visit.say("I keep no facts about you yet. /memory WORDS searches what we've said.")
        return
    older = [Button("Older", f"memory page {page + 1}")] if len(known) > page * PAGE else []
    hint = "/memory WORDS searches; /memory edit N TEXT and /memory delete N put me right."
    visit.say("\n".join([*_lines(shown), "", hint]), [older])


def _search(visit: Visit, words: str) -> None:
    db, person = visit.db, visit.person
    known = [f for f in facts.current(db, person.id, facts.CONSIDERED) if share_in(words, f.text)]
    speakers = (person.name, visit.services.persona.name)
    turns = recall(db, person.id, words, visit.now, person.zone, speakers=speakers, limit=5)
    said = [
        f"{turn.at.astimezone(person.zone):%Y-%m-%d}, {'I' if turn.hers else 'you'}: "
        + clip(turn.text, 200)
        for turn in turns
    ]
    visit.say("\n".join([*_lines(known[:PAGE]), *said]) or "I remember nothing about that.")


def _fact(visit: Visit, written: str) -> Fact:
    fact = visit.row(Fact, number(written))
    if fact is None or fact.replaced_by:
        raise Problem("I have no such fact about you. /memory lists them.")
    return fact


def _edit(visit: Visit, which: str, text: str) -> None:
    fact = _fact(visit, which)
    if not text:
        await_message(visit, f"command memory edit {fact.id}", "How should it read?")
        return
    fact.text, fact.at = clip(text, FACT_CHARS), visit.now
    visit.say(f"It now reads: {fact.text}")


@command("reminders", "List or cancel reminders", "cancel N", "cancel 3")
def list_or_cancel(visit: Visit, argument: str) -> None:
    verb, rest = verb_and_rest(argument)
    if verb in ("cancel", "delete", "remove"):
        if (row := visit.row(Reminder, number(rest))) is None:
            raise Problem("You have no such reminder. /reminders lists them.")
        reminders.cancel(visit, row)
    elif verb not in ("", "list"):
        raise Usage("To set one, just tell me: “remind me Friday at 5 to call the bank”.")
    elif waiting := reminders.waiting(visit, Kind.REMINDER):
        lines = [f"#{row.id} {visit.when(row.due_at)}: {row.text}" for row in waiting]
        buttons = [Button(f"Cancel #{row.id}", f"reminders cancel {row.id}") for row in waiting[:9]]
        visit.say("\n".join(lines), [buttons[:3], buttons[3:6], buttons[6:]])
    elif visit.services.model.configured:
        visit.say("No reminders. Tell me, say, “remind me Friday at 5 to call the bank”.")
    else:
        visit.say("No reminders. Setting one needs a language model, and I have none here.")
