"""Opt-in: set LLAMA_URL to a running llama.cpp server, such as http://127.0.0.1:8080/v1."""

import os

import pytest

from tests.program import staged

pytestmark = pytest.mark.skipif("LLAMA_URL" not in os.environ, reason="needs LLAMA_URL")


async def test_the_main_job_runs_on_a_real_model(database_url, tmp_path):
    model = {"provider": "openai", "name": "any", "base_url": os.environ["LLAMA_URL"]}
    async with staged(database_url, tmp_path, on=["terminal"], model=model) as program:
        lines = ["/reply 3 The sea, I think", "I went for a walk today", "/skip 3d", "/questions"]
        said = await program.messages("demo", "--seed", "1", lines=lines, seconds=1800)
    assert "reply" in [message["kind"] for message in said]
    assert {message["kind"] for message in said if message["unprompted"]} >= {"surprise"}
    assert "The sea, I think" in said[-1]["text"]
