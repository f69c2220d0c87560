"""A lock that gives the checker to one scheduled job at a time, so that no backlog builds up in its pipe."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

Priority = tuple[int, ...]


class PriorityLock:
    def __init__(self) -> None:
        self._waiters: dict[asyncio.Future[None], Priority] = {}
        self._is_locked = False

    @asynccontextmanager
    async def acquire_lock(self, priority: Priority) -> AsyncIterator[None]:
        """Hold the lock. Of the waiting tasks, that with the highest `priority` gets it next."""
        loop = asyncio.get_running_loop()
        self._waiters[future := loop.create_future()] = priority
        if not self._is_locked:
            self._wake_next_waiter()
        await future
        try:
            yield
        finally:
            # Deferred, so that this task's next job competes too.
            loop.call_soon(self._wake_next_waiter)

    def _wake_next_waiter(self) -> None:
        self._waiters = {future: priority for future, priority in self._waiters.items() if not future.done()}
        self._is_locked = bool(self._waiters)
        if self._waiters:
            max(self._waiters, key=self._waiters.__getitem__).set_result(None)
