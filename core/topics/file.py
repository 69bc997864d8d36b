"""topics.md: a person's topics as a file to edit and send back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlmodel import Session

from core.limits import TOPICS_FILE_BYTES
from core.text import Problem, clip, storable
from core.topics import checks, preferences
from core.topics.catalogue import Standing, State, key

_INTRODUCTION = """\
# Your topics

Edit this file and send it back to me. A topic's state is normal, preferred, dislike or mute.
Write reset as the state to let me learn it afresh, or remove to drop a topic of your own.
To add a topic, add a heading like the others. A topic that you leave out stays as it is.
"""
_EXAMPLE = "### weather [information] [preferred]"
_KINDS = ("interaction", "information")
_STATES: dict[str, State | None] = {
    **dict.fromkeys(("preferred", "prefer", "more"), "preferred"),
    **dict.fromkeys(("dislike", "disliked", "less"), "dislike"),
    **dict.fromkeys(("mute", "muted"), "mute"),
    "normal": "normal",
    "reset": None,
}
_HEADING = re.compile(r"#+([^\[\]]+)((?:\[[^\[\]]*\] ?){1,2})#*")
_MEANT_AS_HEADING = re.compile(
    rf"###|#.*\[|.*\[ ?(?:{'|'.join((*_KINDS, *_STATES))}) ?\]", re.IGNORECASE
)
_AS_SENT = "<!-- As sent: "


@dataclass
class _Entry:
    line: int
    name: str
    kind: str | None
    state: str
    description: list[str] = field(default_factory=list)


def render(standings: Sequence[Standing]) -> str:
    sections = (
        f"### {each.name} [{each.kind}] [{each.state}]\n{_escape(each.description)}".rstrip() + "\n"
        for each in standings
    )
    sent = " ".join(f"{each.handle}={each.state}" for each in standings)
    return "\n".join((_INTRODUCTION, *sections, f"{_AS_SENT}{sent} -->\n"))


def apply(db: Session, person_id: int, content: bytes, now: datetime) -> list[str]:
    """Applies all of an edited file and words the changes, or raises a Problem and applies none."""
    lines = _read(content)
    entries = _parse(lines)
    sent = {word for line in lines if line.startswith(_AS_SENT) for word in line.split()}
    known = preferences.standings(db, person_id, now)
    _check(entries, known)
    changes = []
    for entry in sorted(entries, key=lambda entry: entry.state != "remove"):  # these make room
        standing = preferences.find(known, entry.name)
        if standing and entry.state == "remove":
            preferences.remove_topic(db, person_id, standing.name, now)
            changes.append(f"Removed {standing.name}.")
        elif entry.state != "remove":
            changes += _update(db, person_id, entry, standing, sent, now)
    return changes


def _update(
    db: Session,
    person_id: int,
    entry: _Entry,
    standing: Standing | None,
    sent: set[str],
    now: datetime,
) -> list[str]:
    changes = []
    description = clip(" ".join(entry.description), checks.DESCRIPTION_CHARS)
    if standing is None:
        standing = preferences.add_topic(db, person_id, entry.name, description, now)
        changes.append(f"Added {standing.name}.")
    elif description and description != standing.description:
        preferences.describe(db, person_id, standing.name, description, now)
        changes.append(f"{standing.name} has a new description.")
    state = _STATES[entry.state]
    # A line that they didn't touch must not undo what she has learned since she sent the file.
    untouched = f"{standing.handle}={state}" in sent and not standing.overridden
    if state != standing.state and not untouched:
        preferences.override(db, person_id, standing.name, state, now)
        changes.append(f"{standing.name} is now {state or 'reset'}.")
    return changes


def _escape(description: str) -> str:
    """Markdown's own escapes, so that a description is never read as a heading or a comment."""
    return re.sub(r"[\\\[\]]|^[#<]", r"\\\g<0>", description)


def _unescape(line: str) -> str:
    return re.sub(r"\\([\\\[\]#<*_.-])", r"\1", line)


def _read(content: bytes) -> list[str]:
    if len(content) > TOPICS_FILE_BYTES:
        raise Problem(f"topics.md can be {TOPICS_FILE_BYTES // 1024} KB at most; shorten it.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Problem("That file is not UTF-8 text; save it as UTF-8 and send it again.") from None
    return [" ".join(line.split()) for line in storable(text).splitlines()]


def _parse(lines: Sequence[str]) -> list[_Entry]:
    entries: list[_Entry] = []
    for number, line in enumerate(lines, 1):
        if _MEANT_AS_HEADING.match(line):
            entries.append(_heading(number, _unescape(line)))
        elif entries and not re.match(r"#+ |<!--|[-*_`]{3,}$", line):
            entries[-1].description.append(_unescape(line))
    if not entries:
        raise Problem(f"That file has no heading like {_EXAMPLE}; start from /topics file.")
    return entries


def _heading(number: int, line: str) -> _Entry:
    if not (found := _HEADING.fullmatch(line)):
        raise _problem(number, f'I can\'t read "{clip(line, 60)}"; write it like {_EXAMPLE}.')
    tags = [tag.strip().lower() for tag in re.findall(r"\[(.*?)\]", found[2])]
    *kind, state = sorted(tags, key=lambda tag: tag not in _KINDS and tag in _STATES)
    if state not in _STATES and state != "remove":
        raise _problem(
            number, f'"{clip(state, 30)}" is no state; write normal, preferred, dislike or mute.'
        )
    return _Entry(number, found[1].strip(" *`"), kind[0] if kind else None, state)


def _check(entries: Sequence[_Entry], known: Sequence[Standing]) -> None:
    removed = {key(entry.name) for entry in entries if entry.state == "remove"}
    own = sum(each.own and key(each.name) not in removed for each in known)
    first_lines: dict[str, int] = {}
    for entry in entries:
        standing = preferences.find(known, entry.name)
        kind = standing.kind if standing else "information"
        first = first_lines.setdefault(key(standing.name if standing else entry.name), entry.line)
        try:
            if first != entry.line:
                raise Problem(f"this topic is also on line {first}; keep one of the two.")
            if entry.kind not in (None, kind):
                raise Problem(f"this topic's kind must be [{kind}].")
            if standing and entry.state == "remove":
                checks.check_removable(standing)
            elif standing:
                checks.check_state(standing.name, _STATES[entry.state])
            elif entry.state != "remove":
                checks.check_addable(entry.name, own)
                own += 1
        except Problem as problem:
            raise _problem(entry.line, str(problem)) from None


def _problem(line: int, cause: str) -> Problem:
    return Problem(f"Nothing changed, because of line {line} of topics.md: {cause}")
