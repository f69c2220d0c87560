"""The worker's end of the pipes: reads jobs and writes replies."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from msgspec import Raw, json

from ngram_ls.errors import NgramError
from ngram_ls.server.logs import log_exception
from ngram_ls.server.workers.jobs import Reply


class JobLoop:
    def __init__(self) -> None:
        _lower_priority()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        # Redirect standard output, so that a print call cannot corrupt the replies.
        self._replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self._jobs = SimpleQueue[bytes]()
        threading.Thread(target=self._read_jobs, daemon=True).start()

    def serve_jobs(self, job_type: Any, run_job: Callable[[Any], object]) -> None:
        decoder = json.Decoder(job_type)
        gc.freeze()
        while True:
            try:
                self.send_reply(Reply(Raw(json.encode(run_job(decoder.decode(self._jobs.get()))))))
            except NgramError as error:
                self.send_reply(Reply(error=str(error).encode(errors="replace").decode()))
            except Exception as error:
                self.send_reply(Reply(error=log_exception(error)))

    def send_reply(self, reply: Reply) -> None:
        try:
            self._replies.write(json.encode(reply) + b"\n")
            self._replies.flush()
        except OSError:
            os._exit(0)

    def _read_jobs(self) -> None:
        """Queue jobs until end-of-file, which means that the server has exited. Then exit, even during a job."""
        try:
            with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
                for line in stream:
                    self._jobs.put(line)
        finally:
            os._exit(0)


def _lower_priority() -> None:
    """Lower this process's CPU priority, so that the server's keystroke handling preempts it."""
    if sys.platform == "win32":
        import ctypes
        import subprocess

        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, subprocess.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(5)
