from datetime import timedelta

import pytest

ASK = "remind me Friday at 11pm to call the bank"


def remind(at):
    return {"quote": ASK, "text": "call the bank", "at": at}


async def test_a_reminder_is_confirmed_and_passes_quiet_hours_and_a_pause(world):
    ann = await world.person(zone="Asia/Kolkata")
    await ann.say("/pause")
    _, confirmation = await ann.tell(ASK, remind=remind("2027-03-26T23:00"))
    assert confirmation.text == "Reminder set for Friday 26 March at 23:00: call the bank"
    await world.restart()
    (reminder,) = await world.skip("5d")
    assert (reminder.kind, reminder.text) == ("reminder", "Reminder: call the bank")
    assert f"{reminder.at:%a %H:%M}" == "Fri 17:30"


async def test_after_downtime_it_arrives_late_with_a_word_on_it(world, ann):
    await ann.tell(ASK, remind=remind("2027-03-26T23:00"))
    await world.stop()
    world.clock.at += timedelta(days=3)
    (reminder,) = await world.during(world.start())
    assert "late: it was due yesterday at 23:00" in reminder.text


async def test_it_waits_for_someone_who_has_blocked_her(world, ann):
    await ann.tell(ASK, remind=remind("2027-03-26T23:00"))
    world.telegram.blocked.add(101)
    await world.skip("5d")
    world.telegram.blocked.clear()
    assert [message.kind for message in await ann.say("/help")] == ["reminder", "notice"]


@pytest.mark.parametrize("at", [None, "2027-03-19T23:00", "2027-03-26", "soon", "2027-03-25T23:00"])
async def test_a_past_unclear_or_miscounted_time_gets_a_question_back(ann, at):
    _, question = await ann.tell(ASK, remind=remind(at))
    assert "When should I remind you" in question.text
    assert not (await ann.data())["reminders"]


async def test_reminders_are_listed_and_cancelled_by_their_owner_alone(world, ann):
    await ann.tell(ASK, remind=remind("2027-03-26T23:00"))
    (listing,) = await ann.say("/reminders")
    bob = await world.person(102)
    assert "no such reminder" in await bob.ask("/reminders cancel 1")
    await ann.press(listing, "Cancel #1")
    assert not [message for message in await world.skip("5d") if message.kind == "reminder"]


async def test_a_follow_up_comes_once_after_its_day_and_ahead_of_the_rest(world, ann):
    text = "I have an interview tomorrow"
    plan = {"quote": text, "day": "2027-03-25", "question": "How did the interview go?"}
    await ann.tell(text, follow_up=plan)
    await ann.say("/pause 46h")
    first, *rest = await world.skip("10d")
    assert (first.kind, first.text, first.at.day) == ("follow-up", plan["question"], 26)
    assert "follow-up" not in [message.kind for message in rest]


async def test_a_weekday_that_it_is_only_about_is_not_held_against_it(ann):
    text = "remind me at 6pm to prep for Monday's meeting"
    plan = {"quote": text, "text": "prep the meeting", "at": "2027-03-24T18:00"}
    assert "set for today at 18:00" in (await ann.tell(text, remind=plan))[-1].text


async def test_a_reminder_is_moved_and_cancelled_in_conversation(world, ann):
    await ann.tell(ASK, remind=remind("2027-03-26T23:00"))
    moved = remind("2027-03-26T18:00") | {"quote": "make it 6pm", "replaces": 1}
    assert "moved from" in (await ann.tell("make it 6pm", remind=moved))[-1].text
    assert "1. call the bank" in world.prompt
    (row,) = (await ann.data())["reminders"]
    await ann.tell("the soup was good", settled={"quote": "the soup", "plan": row["id"]})
    said = await ann.tell("cancel that", settled={"quote": "cancel that", "plan": row["id"]})
    assert said[-1].text == "Cancelled, for Friday 26 March at 18:00: call the bank"
    assert not (await ann.data())["reminders"]


async def mention_an_interview(ann):
    text = "I have an interview on Monday"
    plan = {"quote": text, "day": "2027-03-29", "question": "How did the interview go?"}
    await ann.tell(text, follow_up=plan)


async def test_her_last_message_before_resting_is_saved_for_a_follow_up(world, ann):
    await mention_an_interview(ann)
    *_, last = sent = await world.skip("20d")
    assert (len(sent), last.kind, last.labels) == (3, "follow-up", ["Keep writing"])


async def test_she_does_not_ask_what_they_have_told_her(world, ann):
    await mention_an_interview(ann)
    await ann.tell("they hired me outright!", settled={"quote": "they hired me", "plan": 1})
    assert "follow-up" not in [message.kind for message in await world.skip("20d")]
