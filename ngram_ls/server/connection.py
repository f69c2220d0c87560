"""JSON-RPC on standard input and output.

pygls runs and cancels asynchronous handlers, and matches responses to the server's requests. Synchronous handlers,
framing and validation bypass it: its futures, its reader thread and lsprotocol's converter cost about as much as a
prediction. That takes private methods of `JsonRPCProtocol`, so pyproject.toml bounds the pygls version. pygls's own
documents are not used, since they split lines where editors do not.
"""

import asyncio
import inspect
import json
import logging
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Literal

import attrs
import cattrs
import msgspec
from lsprotocol.types import LSPErrorCodes, ResponseError, ResponseErrorMessage
from pygls import exceptions, io_
from pygls.protocol import JsonRPCProtocol
from pygls.server import JsonRPCServer

from ngram_ls.errors import NgramError
from ngram_ls.server.logs import log_exception, log_message

_ENCODER = msgspec.json.Encoder(enc_hook=lambda message: attrs.asdict(message, recurse=False))
_CONTENT_LENGTH = re.compile(rb"content-length: *(\d{1,18})", re.IGNORECASE)
_READ_SIZE = 1 << 16


class _Protocol(JsonRPCProtocol):
    sync_handlers: dict[str, Callable[[Any], Any]]
    state: Literal["new", "running", "shut down"] = "new"

    def dispatch_message(self, message: Any) -> None:
        match message:
            case {"method": str(method), "id": int() | str() as id}:
                if self.state == "new" and method != "initialize":
                    self._send_error(id, exceptions.JsonRpcServerNotInitialized())
                elif self.state == "shut down" or (self.state == "running" and method == "initialize"):
                    self._send_error(id, exceptions.JsonRpcInvalidRequest(f"The server is already {self.state}"))
                else:
                    self._call_handler(method, message.get("params") or {}, id)
            case {"method": "$/cancelRequest", "params": {"id": int() | str() as id}}:
                self._handle_cancel_notification(id)
            case {"method": str(method)} if "id" not in message:
                if self.state == "running" and not method.startswith("$/"):
                    self._call_handler(method, message.get("params") or {}, None)
            case {"id": id, "error": _}:
                self._handle_response(str(id), error=ResponseError(LSPErrorCodes.RequestFailed, "Request failed"))
            case {"id": str(id)} if "method" not in message:
                self._handle_response(id, message.get("result"))
            case {"id": int() | str() as id}:
                self._send_error(id, exceptions.JsonRpcInvalidRequest())
            case Exception():
                self._send_error(None, exceptions.JsonRpcParseError())
            case _:
                self._send_error(None, exceptions.JsonRpcInvalidRequest())

    def _call_handler(self, method: str, params: Any, id: int | str | None) -> None:
        """Handle the request `id`, or a notification if `id` is None."""
        if not (handler := self.sync_handlers.get(method)):
            if id is not None:
                self._handle_request(id, method, params)
            return
        try:
            with _convert_errors(method):
                result = handler(params)
                if id is not None:
                    self._send_data({"id": id, "result": result, "jsonrpc": self.VERSION})
        except exceptions.JsonRpcException as error:
            if id is not None:
                self._send_error(id, error)

    def _send_error(self, id: int | str | None, error: exceptions.JsonRpcException) -> None:
        self._send_data(ResponseErrorMessage(id=id, error=error.to_response_error()))

    def _send_data(self, data: Any) -> None:
        assert self.writer
        body = _ENCODER.encode(data)
        with suppress(OSError):  # The client has exited, and end-of-file on standard input follows.
            self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))


class Connection(JsonRPCServer):
    protocol: _Protocol
    _loop: asyncio.AbstractEventLoop

    def __init__(self) -> None:
        logging.getLogger("pygls").setLevel(logging.CRITICAL + 1)  # It logs whole messages.
        super().__init__(_Protocol, cattrs.Converter)
        self.protocol.sync_handlers = {}

    def register_handler(self, method: str, handler: Callable[[Any], Any]) -> None:
        """Register `handler`, whose `params` annotation validates each message. Only requests may be asynchronous."""
        params_type = inspect.signature(handler).parameters["params"].annotation

        def call_sync(params: Any) -> Any:
            return handler(msgspec.convert(params, params_type))

        async def call_async(params: Any) -> Any:
            with _convert_errors(method):
                return await call_sync(params)

        if inspect.iscoroutinefunction(handler):
            self.feature(method)(call_async)
        else:
            self.protocol.sync_handlers[method] = call_sync

    def call_from_thread(self, callback: Callable[[], None]) -> None:
        """Schedule `callback` on the event loop, unless it has closed. It is thread-safe."""
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(callback)

    async def serve_messages(self) -> None:
        """Dispatch messages until `exit` or end-of-file."""
        self._loop = loop = asyncio.get_running_loop()
        loop.set_exception_handler(lambda _, context: log_exception(context.get("exception") or RuntimeError()))
        self.protocol.set_writer(io_.StdoutWriter(sys.stdout.buffer))
        sys.stdout = sys.stderr
        reader = self._open_input(sys.stdin.fileno())
        with suppress(asyncio.IncompleteReadError):
            while True:
                match await _read_message(reader):
                    case {"method": "exit"}:
                        return
                    case {"method": str(method)} as message if method in self.protocol.sync_handlers:
                        self.protocol.dispatch_message(message)
                    case message:
                        self.protocol.dispatch_message(message)
                        await asyncio.sleep(0)  # An asynchronous handler must see the text before the next edit.

    def _open_input(self, descriptor: int) -> asyncio.StreamReader:
        """Return a reader of the file `descriptor`, which stays blocking, since standard output may share it."""
        reader = asyncio.StreamReader(limit=sys.maxsize)

        def read_chunk() -> bytes:
            with suppress(OSError):
                return os.read(descriptor, _READ_SIZE)
            return b""

        def feed_reader() -> None:
            if chunk := read_chunk():
                reader.feed_data(chunk)
            else:
                reader.feed_eof()

        def feed_reader_from_thread() -> None:
            while chunk := read_chunk():
                self.call_from_thread(partial(reader.feed_data, chunk))
            self.call_from_thread(reader.feed_eof)

        try:
            self._loop.add_reader(descriptor, feed_reader)
        except (NotImplementedError, OSError):  # Windows cannot poll a pipe, nor Linux a regular file.
            threading.Thread(target=feed_reader_from_thread, daemon=True).start()
        return reader


async def _read_message(reader: asyncio.StreamReader) -> object:
    """Return the next message of `reader`, or the exception from parsing it."""
    while not (header := _CONTENT_LENGTH.search(await reader.readuntil(b"\r\n\r\n"))):
        pass
    body = await reader.readexactly(int(header[1]))
    try:
        return json.loads(body)  # Unlike msgspec, it accepts the lone surrogates that editors send.
    except (ValueError, RecursionError) as error:
        return error


@contextmanager
def _convert_errors(method: str) -> Iterator[None]:
    """Convert any exception in the handler of `method` to a JSON-RPC error that is safe to display."""
    try:
        yield
    except exceptions.JsonRpcException:
        raise
    except msgspec.ValidationError as error:
        log_message(f"{method} was malformed")
        raise exceptions.JsonRpcInvalidParams(str(error)) from None
    except NgramError as error:
        raise exceptions.JsonRpcException(str(error), LSPErrorCodes.RequestFailed.value) from None
    except Exception as error:
        raise exceptions.JsonRpcInternalError(log_exception(error)) from None
