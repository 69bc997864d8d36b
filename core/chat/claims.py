"""Checking what the model says a turn changed against what the person really wrote."""

import re

from core.chat import cues
from core.chat.answer import Answered, NewFact, TurnAnswer, Wish
from core.chat.context import Context, Known
from core.memory.overlap import quotes, share_in
from core.text import LINK, without_links
from core.topics.catalogue import BUILT_IN

MOST_ACTIONS = 3  # a model that claims more in one turn is filling in a form
MOST_FACTS = 5
# Beside a true quote, each of these needs one of its cues. A sign of danger needs none.
CUES = {
    "away": ("away", "back", "time"),
    "remind": ("remind", "time"),
    "follow_up": ("time",),
    "settled": (),
    "forget": ("forget",),
}
_COPIED_MARKS = re.compile(r"\A(?:\[(?:topics: [^\]]*|\w+ \d{4}-\d\d-\d\d[ \d:]*)\]\s*)+(?=\S)")


def credible(answer: TurnAnswer, context: Context, text: str) -> TurnAnswer:
    """The answer without the claims that their words, `text`, don't bear out."""
    reply = _COPIED_MARKS.sub("", _without_invented_links(answer, context, text))
    actions = {name: claim for name in CUES if (claim := getattr(answer, name))}
    if len(actions) + bool(answer.crisis) + bool(answer.topics) > MOST_ACTIONS:
        return TurnAnswer(reply=reply)
    lately = " ".join([*(said.text for said in context.recent[-3:]), text])

    def holds(name: str, quote: str) -> bool:
        said = lately if name == "remind" else text  # its time may come a message later
        return quotes(quote, said) and (not CUES[name] or cues.bear_out(said, *CUES[name]))

    checked = {name: claim if holds(name, claim.quote) else None for name, claim in actions.items()}
    facts = [fact for fact in answer.facts if _grounded(fact, context, text)][:MOST_FACTS]
    return answer.model_copy(
        update=checked
        | {
            "reply": reply,
            "facts": [_replacing(fact, context, text) for fact in facts],
            "topics": [wish for wish in answer.topics if _wished(wish, context, text)],
            "answered": answer.answered and _with_fair_summary(answer.answered, context, text),
            "crisis": answer.crisis if quotes(answer.crisis, text) else "",
            "advice": answer.advice if share_in(answer.advice, text) >= 0.3 else "",
        }
    )


def really_said(offer: Known, reply: str, claimed: bool) -> bool:
    """Whether her reply holds a question or a note that she was offered."""
    if offer.link and offer.link in reply:
        return True
    return share_in(offer.text, reply) >= (0.25 if claimed else 0.7)


def _grounded(fact: NewFact, context: Context, text: str) -> bool:
    """A fact is in their words, or rewords or translates something they said of themselves."""
    if fact.text.endswith("?") or any(link not in text for link in LINK.findall(fact.text)):
        return False
    if quotes(fact.quote, text) and cues.bear_out(text, "oneself"):
        return True
    asked = " ".join(said.text for said in context.recent[-1:] if said.hers)
    return share_in(fact.text, text) > 0 and share_in(fact.text, f"{asked} {text}") >= 0.3


def _with_fair_summary(claim: Answered, context: Context, text: str) -> Answered:
    """Drops a summary that has nothing to do with the question or with their words."""
    asked = [*(q.text for q in context.open_questions), *(s.quote or "" for s in context.new)]
    fair = share_in(claim.summary, " ".join([*asked, text])) >= 0.2
    return claim if fair else claim.model_copy(update={"summary": ""})


def _replacing(fact: NewFact, context: Context, text: str) -> NewFact:
    old = next((known for known in context.facts if known.id == fact.replaces), None)
    if old and (share_in(old.text, f"{fact.text} {text}") or cues.bear_out(text, "replaces")):
        return fact
    return fact.model_copy(update={"replaces": None})


def _wished(wish: Wish, context: Context, text: str) -> bool:
    """A topic that she has needs naming or a word of taste. A new one needs both."""
    shown = {topic for said in (*context.recent[-4:], *context.new) for topic in said.topics}
    name = wish.topic.lower()
    signs = share_in(name, text) >= 0.5, cues.bear_out(text, "wish")
    return quotes(wish.quote, text) and (any if name in {*BUILT_IN, *shown} else all)(signs)


def _without_invented_links(answer: TurnAnswer, context: Context, text: str) -> str:
    """A find's link comes from the fetched item. Any other, beside a find, is made up."""
    sharing = any(
        really_said(note, answer.reply, note.id in answer.shared) for note in context.offered_notes
    )
    real = " ".join([text, *(note.link or "" for note in context.offered_notes)])
    return without_links(answer.reply, keep=real) if sharing else answer.reply
