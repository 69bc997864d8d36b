import pytest

from core.sources.worker import Workers
from core.text import Problem


async def test_a_worker_that_takes_too_long_is_killed():
    with pytest.raises(Problem, match="The file took too long"):
        await Workers(seconds=0.01).run("The file", "time:sleep", 600)


async def test_a_worker_that_crashes_is_a_problem_that_quotes_nothing():
    with pytest.raises(Problem, match=r"^The file is too damaged or too complex to read\.$"):
        await Workers().run("The file", "builtins:int", "private words")


async def test_a_worker_imports_nothing_from_the_current_directory(tmp_path, monkeypatch):
    (tmp_path / "colorsys.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert await Workers().run("The file", "colorsys:rgb_to_hsv", 0, 0, 0) == (0, 0, 0)
