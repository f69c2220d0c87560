"""The first reply to a request for continuations, on a machine that is too slow for its timeout."""

import asyncio

from ngram_ls.neural.client import NeuralClient
from ngram_ls.server.buffers import Buffer
from ngram_ls.server.features import inline_completion
from ngram_ls.server.workers.jobs import WorkspaceConfig
from ngram_ls.server.workspaces import Workspace

TEXT = "We climbed to the top of "


def test_the_first_reply_waits_for_a_word(monkeypatch, tmp_path):
    run_search = inline_completion._run_search

    async def run_search_late(buffer, search):
        await asyncio.sleep(0.05)
        await run_search(buffer, search)

    monkeypatch.setattr(inline_completion, "_run_search", run_search_late)
    monkeypatch.setattr(inline_completion, "_FIRST_REPLY_TIMEOUT_SECONDS", 0)
    workspace = Workspace(WorkspaceConfig(None, {}, "editor"), NeuralClient(tmp_path / "absent"), lambda: None)
    buffer = Buffer("untitled:draft", "plaintext", 1, TEXT, "utf-16", workspace)
    result = asyncio.run(inline_completion._get_continuations(buffer, len(TEXT)))
    assert result["items"][0]["insertText"].startswith("the")
