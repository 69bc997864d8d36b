import random
from array import array

from sqlmodel import col, delete, select, update

from core.delivery.conversation import Turn
from core.memory import index
from core.memory.reading import key, root
from core.memory.tables import Posting, Sealed
from core.people.tables import Person


def rewrite(db, person_id, turn_id, text):
    """Edits a turn or, with no text, deletes it."""
    change = update(Turn).values(text=text) if text else delete(Turn)
    db.exec(change.where(col(Turn.id) == turn_id))
    index.reindex(db, person_id, [turn_id])


def rows(db, person_id, table):
    return db.exec(select(table).where(table.person_id == person_id)).all()


async def test_a_few_turns_are_not_worth_a_seal(past):
    await past.move_on(index.BATCH + index.FRESH - 1)
    assert await past.run(rows, Posting) == []


async def test_the_newest_turns_stay_unsealed(past):
    ids = await past.say(*["tea"] * (index.BATCH + index.FRESH))
    assert not await past.run(index.seal)
    assert sorted(row.turn for row in await past.run(rows, Sealed)) == ids[: -index.FRESH]


async def test_one_seal_does_a_bounded_share_and_says_that_there_is_more(past):
    wordy = " ".join(str(number) for number in range(index.SEAL_KEYS))
    await past.say(wordy, *["tea"] * 2 * index.SEAL_TURNS)
    for sealed in (1, 1 + index.SEAL_TURNS):
        assert await past.run(index.seal)
        assert len(await past.run(rows, Sealed)) == sealed


async def test_mentions_stay_exact_through_seals_edits_and_rebuilds(past, other_past, monkeypatch):
    monkeypatch.setattr(index, "BLOCK", 16)
    monkeypatch.setattr(index, "STATEMENT_KEYS", 3)
    chance, words, said = random.Random(1), ["tea", "kayak", "paint", "painter", "yak"], {}

    def sentence():
        return " ".join(chance.sample(words, 2)) + chance.choice([" .", " ?"])

    for step in range(30):
        texts = [sentence() for _ in range(chance.randint(1, 9))]
        said.update(zip(await past.say(*texts), texts, strict=True))
        await other_past.say(sentence())
        await past.run(index.drop if step == 20 else index.seal)
        changed = chance.choice([turn for turn, text in said.items() if text])
        said[changed] = chance.choice(["", sentence()])
        await past.run(rewrite, changed, said[changed])
        assert await past.run(index.mentions, words) == {
            word: [turn for turn, text in said.items() if word in text.split()] for word in words
        }


async def test_an_edited_turn_is_recalled_by_its_new_words_only(past):
    (turn,) = await past.say("I have a kayak")
    await past.move_on()
    await past.run(rewrite, turn, "I have a canoe")
    assert (await past.recall("kayak"), await past.recall("canoe")) == ([], [turn])


async def test_a_deleted_turn_takes_no_neighbours_place(past):
    first, gone, last = await past.say("kayak", "Lovely", "Orange")
    await past.move_on()
    await past.run(rewrite, gone, "")
    assert await past.recall("kayak", limit=2) == [first, last]


async def test_no_hash_of_a_deleted_word_stays_in_the_database(past):
    (turn,) = await past.say("zeppelin")
    await past.move_on()
    hashes = {key("zeppelin"), key(root("zeppelin"))}

    async def kept():
        postings = {row.key for row in await past.run(rows, Posting)}
        sealed = {each for row in await past.run(rows, Sealed) for each in array("q", row.keys)}
        return postings & hashes, sealed & hashes

    assert await kept() == (hashes, hashes)
    await past.run(rewrite, turn, "")
    assert await kept() == (set(), set())


async def test_the_index_goes_with_its_person_and_nobody_elses_does(past, other_past, store):
    await past.move_on()
    await other_past.move_on()
    await store.run(lambda db: db.exec(delete(Person).where(col(Person.id) == past.person_id)))
    for table in (Posting, Sealed):
        assert not await past.run(rows, table)
        assert await other_past.run(rows, table)
