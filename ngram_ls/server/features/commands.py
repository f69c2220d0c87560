"""Commands for word lists, suppressions and retraining. The checker writes the files, since a lock can block."""

import asyncio
from typing import Any

import msgspec
from pygls.exceptions import JsonRpcInvalidParams

from ngram_ls.analysis.explanations import find_word_index
from ngram_ls.errors import NgramError
from ngram_ls.proofreading.findings import Finding
from ngram_ls.server.buffers import Buffer
from ngram_ls.server.params import Params, UriParams
from ngram_ls.server.positions import Position
from ngram_ls.server.session import Session
from ngram_ls.server.training_scheduler import TrainingPriority
from ngram_ls.server.workers import jobs

ADD_WORD = "ngram-ls.addWord"
ACCEPT_FINDING = "ngram-ls.acceptFinding"
NEVER_SUGGEST = "ngram-ls.neverSuggest"
RELEARN = "ngram-ls.relearn"


class _ExecuteCommandParams(Params):
    command: str
    arguments: list[Any] | None = None


class _CommandArgument(Params):
    uri: str | None = None
    position: Position | None = None
    word: str | None = None
    finding: Finding | None = None
    personal: bool = False


class _WordListParams(Params):
    text_document: UriParams | None = None
    personal: bool = False


def find_enclosing_word(buffer: Buffer, start: int, end: int) -> str | None:
    """Return the word of `buffer` that contains the span from `start` to `end`, or None."""
    tokens = buffer.get_document().tokens
    index = find_word_index(tokens, start)
    return tokens.get_form(index) if index is not None and end <= tokens.ends[index] else None


async def _execute_command(session: Session, params: _ExecuteCommandParams) -> dict[str, str] | None:
    if params.command == RELEARN:
        tasks = {
            session.training_scheduler.request_training(workspace, TrainingPriority.REBUILD)
            for workspace in session.workspaces.list_workspaces()
        }
        await asyncio.shield(asyncio.gather(*tasks))
        return None
    argument = msgspec.convert(params.arguments[0] if params.arguments else {}, _CommandArgument)
    workspace = session.get_workspace(argument.uri)
    job: jobs.Job
    if params.command == ADD_WORD:
        word = _resolve_word(session, argument)
        job = jobs.AddWord(workspace.config, word, argument.personal or not workspace.engine.root)
    elif params.command == NEVER_SUGGEST:
        word = _resolve_word(session, argument)
        job = jobs.BlockWord(workspace.config, word)
    elif params.command == ACCEPT_FINDING:
        finding = argument.finding or _resolve_finding(session, argument)
        word = finding.text
        job = jobs.AcceptFinding(*session.take_update(session.get_buffer(argument.uri or "")), finding)
    else:
        raise JsonRpcInvalidParams("There is no such command")
    await session.checker.send_request(job, object)
    for workspace in session.workspaces.list_workspaces():
        session.training_scheduler.reload_workspace(workspace)
    return {"word": word}


def _resolve_word(session: Session, argument: _CommandArgument) -> str:
    if argument.word is not None:
        return argument.word
    buffer, offset = _resolve_position(session, argument)
    if word := find_enclosing_word(buffer, offset, offset):
        return word
    raise NgramError("there is no word at the cursor")


def _resolve_finding(session: Session, argument: _CommandArgument) -> Finding:
    buffer, offset = _resolve_position(session, argument)
    if findings := buffer.get_findings(offset, offset, include_deferred=True):
        return findings[0]
    raise NgramError("there is no finding at the cursor")


def _resolve_position(session: Session, argument: _CommandArgument) -> tuple[Buffer, int]:
    if argument.uri is None or argument.position is None:
        raise JsonRpcInvalidParams("The command needs a `uri`, and a `position` or a `word` or `finding`")
    buffer = session.get_buffer(argument.uri)
    return buffer, buffer.get_offset(argument.position)


async def _get_word_list(session: Session, params: _WordListParams) -> dict[str, str]:
    workspace = session.get_workspace(params.text_document.uri if params.text_document else None)
    job = jobs.GetWordList(workspace.config, params.personal or not workspace.engine.root)
    return {"uri": await session.checker.send_request(job, str)}


CAPABILITIES = {"executeCommandProvider": {"commands": [ADD_WORD, ACCEPT_FINDING, NEVER_SUGGEST, RELEARN]}}
HANDLERS = {"workspace/executeCommand": _execute_command, "ngram/wordList": _get_word_list}
