"""JSON-RPC on standard input and output.

pygls frames, dispatches and cancels. msgspec validates and encodes the messages: lsprotocol's converter would cost a
quarter of a keystroke's latency. pygls's own documents are not used, since they split lines where editors do not.
Bypassing the converter takes private methods of `JsonRPCProtocol`, so pyproject.toml bounds the pygls version.
"""

import asyncio
import inspect
import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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
_EXIT_MESSAGE = {"method": "exit"}


class _Protocol(JsonRPCProtocol):
    """The reader thread passes each message, as plain data, to `enqueue`. The event loop calls `dispatch_message`."""

    enqueue: Callable[[object], object]
    state: Literal["new", "running", "shut down"] = "new"

    def structure_message(self, data: dict[str, Any]) -> Any:
        return data

    def handle_message(self, message: object) -> None:
        self.enqueue(message)

    def dispatch_message(self, message: Any) -> None:
        match message:
            case {"method": str(method), "id": int() | str() as id}:
                if self.state == "new" and method != "initialize":
                    self._send_error(id, exceptions.JsonRpcServerNotInitialized())
                elif self.state == "shut down" or (self.state == "running" and method == "initialize"):
                    self._send_error(id, exceptions.JsonRpcInvalidRequest(f"The server is already {self.state}"))
                else:
                    self._handle_request(id, method, message.get("params") or {})
            case {"method": "$/cancelRequest", "params": {"id": int() | str() as id}}:
                self._handle_cancel_notification(id)
            case {"method": str(method)} if "id" not in message:
                if self.state == "running" and not method.startswith("$/"):
                    self._handle_notification(method, message.get("params") or {})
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

    def register_handler(self, method: str, handler: Callable[[Any], Any]) -> None:
        """Register `handler`, whose `params` annotation validates each message. Only requests may be asynchronous."""
        params_type = inspect.signature(handler).parameters["params"].annotation

        def call_sync(params: Any) -> Any:
            with _convert_errors(method):
                return handler(msgspec.convert(params, params_type))

        async def call_async(params: Any) -> Any:
            with _convert_errors(method):
                return await handler(msgspec.convert(params, params_type))

        self.feature(method)(call_async if inspect.iscoroutinefunction(handler) else call_sync)

    def call_from_thread(self, callback: Callable[[], None]) -> None:
        """Schedule `callback` on the event loop, unless it has closed. It is thread-safe."""
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(callback)

    async def serve_messages(self) -> None:
        """Dispatch messages until `exit` or end-of-file."""
        self._loop = loop = asyncio.get_running_loop()
        queue = asyncio.Queue[object]()
        loop.set_exception_handler(lambda _, context: log_exception(context.get("exception") or RuntimeError()))
        self.protocol.enqueue = lambda message: loop.call_soon_threadsafe(queue.put_nowait, message)
        self.protocol.set_writer(io_.StdoutWriter(sys.stdout.buffer))
        sys.stdout = sys.stderr
        threading.Thread(target=self._read_messages, daemon=True).start()
        while True:
            match await queue.get():
                case {"method": "exit"}:
                    return
                case message:
                    self.protocol.dispatch_message(message)
            if not queue.empty():
                await asyncio.sleep(0)  # An asynchronous handler must see the text before the next edit changes it.

    def _read_messages(self) -> None:
        """Run in a dedicated thread, because pygls's asynchronous reader switches threads three times per message."""
        enqueue = self.protocol.enqueue
        # Not `sys.stdin`, whose lock the interpreter needs at shutdown.
        with suppress(RuntimeError), open(sys.stdin.fileno(), "rb", closefd=False) as stream:
            try:
                io_.run(threading.Event(), stream, self.protocol, error_handler=lambda error, _: enqueue(error))
            finally:
                enqueue(_EXIT_MESSAGE)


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
