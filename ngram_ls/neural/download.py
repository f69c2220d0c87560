"""Downloads from the Hugging Face hub. This is the only code in ngram-ls that opens a connection."""

import os
import ssl
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.client import HTTPException, IncompleteRead
from queue import Empty, Queue
from urllib.error import URLError
from urllib.request import Request, urlopen

import truststore

from ngram_ls.errors import NgramError

_DEFAULT_ENDPOINT = "https://huggingface.co"
_TIMEOUT_SECONDS = 300
"""For each socket operation. A caching mirror may fetch a whole file before it answers."""
_MAX_CHUNK_SIZE = 1 << 20
_MAX_QUEUED_CHUNKS = 8
_SIGNAL_POLL_SECONDS = 0.2


def stream_file(repository: str, revision: str, name: str) -> Iterator[bytes]:
    """Yield the chunks of the file `name` in `repository` at `revision`. An interrupted transfer is resumed.

    Another thread waits for the network, because a signal does not reliably end a blocked read, and on Windows never.
    """
    queue = Queue[bytes | Exception | None](_MAX_QUEUED_CHUNKS)

    def fill_queue() -> None:
        try:
            for chunk in _stream_with_resumption(repository, revision, name):
                queue.put(chunk)
            queue.put(None)
        except Exception as error:
            queue.put(error)

    threading.Thread(target=fill_queue, daemon=True).start()
    while True:
        try:
            item = queue.get(timeout=_SIGNAL_POLL_SECONDS)
        except Empty:
            continue
        if item is None:
            return
        if isinstance(item, Exception):
            raise item
        yield item


def _stream_with_resumption(repository: str, revision: str, name: str) -> Iterator[bytes]:
    endpoint = os.environ.get("HF_ENDPOINT") or _DEFAULT_ENDPOINT
    url = f"{endpoint.rstrip('/')}/{repository}/resolve/{revision}/{name}"
    offset = 0
    while True:
        start_offset = offset
        try:
            for chunk in _stream_range(url, start_offset):
                offset += len(chunk)
                yield chunk
            return
        except (OSError, HTTPException, ValueError) as error:
            if offset == start_offset:
                reason = error.reason if isinstance(error, URLError) else error
                raise NgramError(
                    f"cannot download {name} of {repository} ({reason}). To install offline, use --from"
                ) from None


def _stream_range(url: str, offset: int) -> Iterator[bytes]:
    """Yield the chunks of `url` from byte `offset` on."""
    headers = {"User-Agent": "ngram-ls"}
    if offset:
        headers["Range"] = f"bytes={offset}-"
    # The system's certificates, which neither the bundled Python nor python.org's for macOS would find by itself.
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with urlopen(Request(url, headers=headers), timeout=_TIMEOUT_SECONDS, context=context) as response:
        if offset and response.status != HTTPStatus.PARTIAL_CONTENT:
            raise HTTPException("the connection was lost, and the server cannot resume")
        while chunk := response.read1(_MAX_CHUNK_SIZE):
            yield chunk
        if response.length:  # The number of bytes that Content-Length still promises.
            raise IncompleteRead(b"", response.length)
