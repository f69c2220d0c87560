"""What the client and the worker send each other: MessagePack, each message after its length."""

from collections.abc import Iterator
from typing import IO, Any

from msgspec import Struct, msgpack

TokenPath = tuple[int, ...]
"""The token ids that follow a context."""

_LENGTH_BYTES = 4


class PredictionRequest(Struct, tag=True, frozen=True):
    """It supersedes all earlier prediction requests. `Result` follows its last `Scores`."""

    request_id: int
    context: str
    """The prose before the current word, with the space before that word if there is one."""
    prefix: str = ""
    """The current word, up to the cursor."""
    likely_forms: dict[str, float] = {}
    """The probabilities of the likeliest surface forms of the current word, which decide what is worth a pass."""
    is_blocking: bool = False
    """If so, the full context is read first, and the result does not depend on the machine's speed."""


class ExtensionRequest(Struct, tag=True, frozen=True):
    """For the next-token distribution after each of `texts`, which continue `context`."""

    request_id: int
    context: str
    """Without a trailing space."""
    texts: list[str]
    is_blocking: bool = False


class TreeNode(Struct, frozen=True, array_like=True):
    """A summary of the next-token distribution after one token path."""

    end_log_probability: float
    """That the next token does not continue the word."""
    word_log_probabilities: dict[int, float]
    """Of the likeliest tokens that continue the word, by token id."""
    best_token_id: int
    best_log_probability: float


class Scores(Struct, tag=True):
    """An addition to what is known about the text after `context`, which has no trailing space."""

    context: str
    log_probabilities: bytes | None
    """Of each next token, as float16."""
    nodes: dict[TokenPath, TreeNode]


class Result(Struct, tag=True):
    request_id: int
    distributions: list[bytes] = []
    """For each text of an `ExtensionRequest`, as in `Scores`."""


class Ready(Struct, tag=True):
    """The model is verified and loaded."""


class Failure(Struct, tag=True):
    """The model cannot be loaded. The worker exits after it."""

    reason: str


Request = PredictionRequest | ExtensionRequest
Reply = Scores | Result | Ready | Failure


def write_message(stream: IO[bytes], message: Request | Reply) -> None:
    body = msgpack.encode(message)
    stream.write(len(body).to_bytes(_LENGTH_BYTES) + body)
    stream.flush()


def read_messages(stream: IO[bytes], message_type: Any) -> Iterator[Any]:
    """Yield the messages of `message_type` in `stream`, until it ends."""
    decoder = msgpack.Decoder(message_type)
    while length := int.from_bytes(stream.read(_LENGTH_BYTES)):
        if len(body := stream.read(length)) < length:
            return
        yield decoder.decode(body)
