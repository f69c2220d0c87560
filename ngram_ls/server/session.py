"""The server's state for one client, which every handler receives."""

import asyncio

from pygls.exceptions import JsonRpcInvalidParams

from ngram_ls.neural.client import NeuralClient
from ngram_ls.neural.installation import get_model_directory
from ngram_ls.prediction.offer_history import OfferHistory
from ngram_ls.server.buffers import Buffer
from ngram_ls.server.check_scheduler import CheckScheduler
from ngram_ls.server.client import Client
from ngram_ls.server.connection import Connection
from ngram_ls.server.positions import Encoding
from ngram_ls.server.training_scheduler import TrainingScheduler
from ngram_ls.server.workers.jobs import BufferUpdate, WorkspaceConfig
from ngram_ls.server.workers.process import Worker
from ngram_ls.server.workspaces import Workspace, WorkspaceRegistry, uri_to_path


class Session:
    def __init__(self, connection: Connection) -> None:
        self.client = Client(connection)
        self.encoding: Encoding = "utf-16"
        self.neural_client = NeuralClient(get_model_directory(), self._report_neural_failure)
        self.workspaces = WorkspaceRegistry(self.client, self.neural_client)
        self.buffers: dict[str, Buffer] = {}
        self.offer_history = OfferHistory()
        self.prefetch_handle: asyncio.Handle | asyncio.Task[None] | None = None
        self.checker = Worker("checker")
        self.trainer = Worker("trainer")
        self.check_scheduler = CheckScheduler(self.client, self.checker)
        self.training_scheduler = TrainingScheduler(self.client, self.trainer, self.check_scheduler)

    def get_buffer(self, uri: str) -> Buffer:
        if uri not in self.buffers:
            raise JsonRpcInvalidParams("That document is not open")
        return self.buffers[uri]

    def get_workspace(self, uri: str | None) -> Workspace:
        """Return the workspace of the document `uri`, open or not. If `uri` is None, return the first workspace."""
        if uri is None:
            return next(iter(self.workspaces.list_workspaces()), None) or self.workspaces.get_workspace(None)
        return self.buffers[uri].workspace if uri in self.buffers else self.workspaces.get_workspace(uri_to_path(uri))

    def take_update(self, buffer: Buffer) -> tuple[WorkspaceConfig, BufferUpdate]:
        """Return the leading arguments of a `BufferJob` for `buffer`. The caller must send the job."""
        return buffer.take_update(self.checker.generation)

    def _report_neural_failure(self, message: str) -> None:
        self.client.connection.call_from_thread(lambda: self.client.show_warning(message))
