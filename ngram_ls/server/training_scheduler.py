"""Schedules file scans and training runs, and loads their results."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.server.check_scheduler import CheckScheduler
from ngram_ls.server.client import Client
from ngram_ls.server.logs import log_exceptions
from ngram_ls.server.workers import jobs
from ngram_ls.server.workers.process import Worker, WorkerCrashError
from ngram_ls.server.workspaces import Workspace

_MIN_COOLDOWN_SECONDS = 2.0
"""Between two scans, so that a burst of file events causes one."""
_MAX_COOLDOWN_SECONDS = 60.0
"""Between two scans, so that a large workspace still learns a change soon."""
_COOLDOWN_PER_CPU_SECOND = 10
"""Keeps scanning under a tenth of one core."""
_SETTINGS_POLL_DELAY_SECONDS = 0.5
"""Merges the events of one change, and the polls of a run of keystrokes."""
_TRAINER_IDLE_TIMEOUT_SECONDS = 60.0
"""Then the trainer exits, which frees its memory."""
_TRAINER_RESTART_FILE_COUNT = 20
"""After reading this many files, it exits at once."""


class TrainingPriority(IntEnum):
    SCAN = 0
    """Train only if files have changed, and report no progress otherwise."""
    SAVE = 1
    """Train on the saved files. In a large workspace, other changes wait for the scan that follows."""
    TRAIN = 2
    INITIAL = 3
    """Ends only after open documents are rechecked: their earlier findings may flag the workspace's terms."""
    REBUILD = 4


@dataclass
class _WorkspaceState:
    cooldown_end: float = 0.0
    scan_timer: asyncio.TimerHandle | None = None
    poll_timer: asyncio.TimerHandle | None = None
    last_error: str | None = None
    saved_paths: list[Path] = field(default_factory=list)

    def start_cooldown(self, cpu_seconds: float = 0) -> None:
        seconds = min(max(_MIN_COOLDOWN_SECONDS, _COOLDOWN_PER_CPU_SECOND * cpu_seconds), _MAX_COOLDOWN_SECONDS)
        self.cooldown_end = max(self.cooldown_end, time.monotonic() + seconds)


class TrainingScheduler:
    def __init__(self, client: Client, trainer: Worker, check_scheduler: CheckScheduler) -> None:
        self._client = client
        self._trainer = trainer
        self._check_scheduler = check_scheduler
        self._states = defaultdict[Workspace, _WorkspaceState](_WorkspaceState)
        self._requests: dict[Workspace, TrainingPriority] = {}
        self._task: asyncio.Task[None] | None = None
        self._idle_timer: asyncio.TimerHandle | None = None

    def start_workspace(self, workspace: Workspace) -> None:
        """Load the cache of `workspace`, and queue training on the files that have changed since it was written."""
        self._states[workspace].start_cooldown()
        self.request_training(workspace, TrainingPriority.INITIAL)
        workspace.reload_files()
        workspace.engine.completer.warm_up()

    def stop_workspace(self, workspace: Workspace) -> None:
        self._requests.pop(workspace, None)
        state = self._states.pop(workspace, _WorkspaceState())
        for timer in filter(None, (state.scan_timer, state.poll_timer)):
            timer.cancel()

    def request_training(self, workspace: Workspace, priority: TrainingPriority) -> asyncio.Task[None]:
        """Queue `workspace` at `priority`. Return the task that ends when the queue is empty."""
        self._requests[workspace] = max(priority, self._requests.get(workspace, priority))
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._run_requests())
        return self._task

    def train_on_saved_file(self, workspace: Workspace, path: Path | None) -> None:
        if path and workspace in self._states:
            self._states[workspace].saved_paths.append(path)
        self.request_training(workspace, TrainingPriority.SAVE if path else TrainingPriority.TRAIN)

    def schedule_scan(self, workspace: Workspace) -> None:
        """Schedule a rate-limited scan. Called on any activity, because clients report few file changes or none."""
        if workspace not in self._states:
            self.start_workspace(workspace)
            return
        state = self._states[workspace]
        call_later = asyncio.get_running_loop().call_later
        state.scan_timer = state.scan_timer or call_later(
            state.cooldown_end - time.monotonic(), self._end_cooldown, workspace, state
        )
        # Settings and word lists need only a few `stat` calls, whatever the workspace size.
        state.poll_timer = state.poll_timer or call_later(
            _SETTINGS_POLL_DELAY_SECONDS, self._poll_settings, workspace, state
        )

    def reload_workspace(self, workspace: Workspace) -> list[asyncio.Future[None]]:
        """Load changed settings, word lists and the cache. Return the futures of the checks that this starts."""
        return self._check_scheduler.recheck_workspace(workspace) if workspace.reload_files() else []

    def _poll_settings(self, workspace: Workspace, state: _WorkspaceState) -> None:
        state.poll_timer = None
        self.reload_workspace(workspace)

    def _end_cooldown(self, workspace: Workspace, state: _WorkspaceState) -> None:
        state.scan_timer = None
        state.start_cooldown()
        self.request_training(workspace, TrainingPriority.SCAN)

    async def _run_requests(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        while self._requests:
            if max(self._requests.values()) == TrainingPriority.SCAN:
                with log_exceptions():
                    await self._scan_workspace(self._requests.popitem()[0])
                continue
            with self._client.report_progress("Learning your writing") as on_progress:
                for workspace in [key for key, priority in self._requests.items() if priority > TrainingPriority.SCAN]:
                    if priority := self._requests.pop(workspace, None):
                        with log_exceptions():
                            await self._train_workspace(workspace, priority, on_progress)
        self._idle_timer = asyncio.get_running_loop().call_later(
            _TRAINER_IDLE_TIMEOUT_SECONDS, self._trainer.stop_process
        )

    async def _scan_workspace(self, workspace: Workspace) -> None:
        state = self._states[workspace]
        with suppress(NgramError):  # The next training run reports the error.
            self.reload_workspace(workspace)
            is_stale, cpu_seconds = await self._trainer.send_request(jobs.Scan(workspace.config), tuple[bool, float])
            state.start_cooldown(cpu_seconds)
            # A failed run is retried only on a save or on request, not in a loop.
            if is_stale and not state.last_error and workspace in self._states:
                self.request_training(workspace, TrainingPriority.TRAIN)

    async def _train_workspace(
        self, workspace: Workspace, priority: TrainingPriority, on_progress: Callable[[int, int], None]
    ) -> None:
        state = self._states[workspace]
        saved_paths = tuple(map(str, state.saved_paths)) if priority == TrainingPriority.SAVE else ()
        state.saved_paths.clear()
        job = jobs.Train(workspace.config, priority == TrainingPriority.REBUILD, saved_paths)
        try:
            try:
                file_count, cpu_seconds = await self._trainer.send_request(job, tuple[int, float], on_progress)
            except WorkerCrashError:
                file_count, cpu_seconds = await self._trainer.send_request(job, tuple[int, float], on_progress)
        except NgramError as error:
            if state.last_error != str(error):
                self._client.show_warning(f"training failed: {error}")
            state.last_error = str(error)
            return
        state.last_error = None
        if file_count >= _TRAINER_RESTART_FILE_COUNT:
            self._trainer.stop_process()  # Only exiting returns all of its memory to the system.
        else:
            state.start_cooldown(cpu_seconds)
        if saved_paths and workspace in self._states:
            self.schedule_scan(workspace)
        await asyncio.to_thread(workspace.engine.preload, should_verify=False)  # The trainer has it loaded.
        checks = self.reload_workspace(workspace)
        if priority >= TrainingPriority.INITIAL:
            await asyncio.gather(*checks)
