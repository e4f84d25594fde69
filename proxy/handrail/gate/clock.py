"""Each guard's time on one request, and the means to stop one that has had too much."""

import ctypes
from collections import defaultdict
from collections.abc import Callable
from math import inf
from threading import Lock, get_ident
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")


class Stopped(BaseException):
    """Raised inside a guard. It is no Exception, so that handlers of errors let it through."""


class NeverBegun(TimeoutError):
    """A job's time ran out in a queue."""


class Clock:
    def __init__(self, limit: float = inf) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        """By the name of each guard that ran."""
        self.overdue: set[str] = set()
        """The guards that have had more than `limit`, whether or not they could be stopped."""
        self.queued = 0.0
        """How long jobs have waited for a thread, which is no guard's doing."""
        self._limit = limit
        self._running: tuple[int, float] | None = None
        """A guard's thread, and when it would have begun had it run without a break."""
        self._lock = Lock()

    def run(self, name: str, work: Callable[..., T], *arguments: object) -> T:
        """Raises TimeoutError if it is stopped."""
        started = perf_counter()
        try:
            try:
                self._running = get_ident(), started - self.seconds[name]
                return work(*arguments)
            finally:
                self._running = None
                with self._lock:  # A stop that is on its way arrives here, and not in the caller.
                    pass
        except Stopped:
            raise TimeoutError from None
        finally:
            self.add(name, perf_counter() - started)

    def now(self) -> float:
        """It stands still while a job is queued."""
        return perf_counter() - self.queued

    def add(self, name: str, seconds: float) -> None:
        self.seconds[name] += seconds
        if self.seconds[name] > self._limit:
            self.overdue.add(name)

    def stop_if_late(self) -> None:
        """From another thread, and over and over, since a guard may catch anything."""
        with self._lock:
            running = self._running
            if running and perf_counter() - running[1] > self._limit:
                thread, error = ctypes.c_ulong(running[0]), ctypes.py_object(Stopped)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
