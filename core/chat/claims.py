"""Checking what the model says a turn changed against what the person really wrote."""

from core.chat import cues
from core.chat.answer import NewFact, TurnAnswer, Wish
from core.chat.context import Context, Known
from core.memory.overlap import quotes, share_in
from core.text import LINK, looks_english, without_links
from core.topics.catalogue import BUILT_IN

MOST_ACTIONS = 3  # a model that claims more in one turn is filling in a form
MOST_FACTS = 5


def credible(answer: TurnAnswer, context: Context, text: str) -> TurnAnswer:
    """The answer without the claims that their words, `text`, don't bear out."""
    lately = " ".join([*(said.text for said in context.recent[-3:]), text])
    actions = {
        name: claim
        for name in ("away", "remind", "follow_up", "forget")
        if (claim := getattr(answer, name))
    }
    overdone = len(actions) + bool(answer.crisis) + bool(answer.topics) > MOST_ACTIONS

    def holds(cue: str, quote: str) -> bool:
        said = lately if cue == "remind" else text  # its time may come a message later
        return not overdone and quotes(quote, said) and cues.bears_out(cue, said)

    checked = {name: claim if holds(name, claim.quote) else None for name, claim in actions.items()}
    facts = [fact for fact in answer.facts if _grounded(fact, context, text)][:MOST_FACTS]
    return answer.model_copy(
        update=checked
        | {
            "reply": _without_invented_links(answer, context, text),
            "facts": [] if overdone else [_replacing(fact, context, text) for fact in facts],
            "topics": [
                wish
                for wish in answer.topics
                if holds("topics", wish.quote) and _named(wish, context, text)
            ],
            "answered": None if overdone or _ungrounded(answer, context, text) else answer.answered,
            "crisis": answer.crisis if holds("crisis", answer.crisis) else "",
            "advice": answer.advice if share_in(answer.advice, text) >= 0.3 else "",
        }
    )


def really_said(offer: Known, reply: str, claimed: bool) -> bool:
    """Whether her reply holds a question or a note that she was offered."""
    if offer.link and offer.link in reply:
        return True
    return share_in(offer.text, reply) >= (0.25 if claimed else 0.7)


def _grounded(fact: NewFact, context: Context, text: str) -> bool:
    """A fact draws on their words, and perhaps on the question that they answered."""
    asked = " ".join(said.text for said in context.recent[-1:] if said.hers)
    invented_link = any(link not in text for link in LINK.findall(fact.text))
    from_them = share_in(fact.text, text) > 0 and share_in(fact.text, f"{asked} {text}") >= 0.3
    return from_them and not invented_link and not fact.text.rstrip().endswith("?")


def _ungrounded(answer: TurnAnswer, context: Context, text: str) -> bool:
    """Whether an answer's summary has nothing to do with the question or with their words."""
    summary = answer.answered.summary if answer.answered else ""
    asked = [*(q.text for q in context.open_questions), *(s.quote or "" for s in context.new)]
    return bool(summary) and share_in(summary, " ".join([*asked, text])) < 0.2


def _replacing(fact: NewFact, context: Context, text: str) -> NewFact:
    old = next((known for known in context.facts if known.id == fact.replaces), None)
    if old and (share_in(old.text, f"{fact.text} {text}") or cues.bears_out("replaces", text)):
        return fact
    return fact.model_copy(update={"replaces": None})


def _named(wish: Wish, context: Context, text: str) -> bool:
    shown = {topic for said in (*context.recent[-4:], *context.new) for topic in said.topics}
    name = wish.topic.strip().lower()
    translated = name in BUILT_IN and not looks_english(text)
    return name in shown or translated or share_in(name, text) >= 0.5


def _without_invented_links(answer: TurnAnswer, context: Context, text: str) -> str:
    """A find's link comes from the fetched item. Any other, beside a find, is made up."""
    sharing = any(
        really_said(note, answer.reply, note.id in answer.shared) for note in context.offered_notes
    )
    real = " ".join([text, *(note.link or "" for note in context.offered_notes)])
    return without_links(answer.reply, keep=real) if sharing else answer.reply
