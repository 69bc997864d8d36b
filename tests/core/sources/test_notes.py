import os

import pytest

from core.sources import notes
from core.sources.notes import Passage, read_notes
from core.text import Problem

BEES = "The bees swarmed in May and settled in the pear tree."


async def test_notes_come_in_paragraphs_with_their_headings(tmp_path):
    (tmp_path / "garden").mkdir()
    text = f"\ufeff---\ntags: bees\n---\n# Hives\n\n{BEES}\n\nMore\nlater."
    (tmp_path / "garden" / "Bees.MD").write_text(text, encoding="utf-8", newline="\r\n")
    assert await read_notes(tmp_path) == [
        Passage("garden/Bees.MD", f"Hives {BEES}"),
        Passage("garden/Bees.MD", "More later."),
    ]


async def test_a_long_paragraph_is_cut_without_losing_a_word(tmp_path):
    words = [f"word{n}" for n in range(1000)]
    (tmp_path / "long.txt").write_text(" ".join(words))
    texts = [passage.text for passage in await read_notes(tmp_path)]
    assert " ".join(texts).split() == words
    assert max(map(len, texts)) <= notes.PASSAGE_CHARS


async def test_nothing_hidden_or_outside_the_folder_is_read(tmp_path):
    folder = tmp_path / "notes"
    (folder / ".trash").mkdir(parents=True)
    for name in ("outside.md", "notes/.trash/old.md", "notes/.secret.md", "notes/photo.jpg"):
        (tmp_path / name).write_text("private")
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    (folder / "up").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe.md")
    (folder / "bees.md").write_text(BEES)
    assert await read_notes(folder) == [Passage("bees.md", BEES)]


@pytest.mark.parametrize(("limit", "value"), [("MOST_FILES", 2), ("TOTAL_BYTES", 2 * len(BEES))])
async def test_past_a_limit_the_newest_notes_are_kept(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(notes, limit, value)
    for age in range(4):
        (tmp_path / f"{age}.md").write_text(BEES)
        os.utime(tmp_path / f"{age}.md", (age, age))
    assert [passage.file for passage in await read_notes(tmp_path)] == ["3.md", "2.md"]


async def test_a_missing_folder_names_the_setting(tmp_path):
    with pytest.raises(Problem, match=r"autonomy\.notes"):
        await read_notes(tmp_path / "gone")
