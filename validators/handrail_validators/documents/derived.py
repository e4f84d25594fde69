"""What is made from a version or a scope: kept while it is wanted, and the same if made again."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial
from threading import Lock, Thread
from time import monotonic
from typing import Any, TypeVar
from weakref import WeakValueDictionary

S = TypeVar("S")
T = TypeVar("T")

_LOOK_SECONDS = 0.05
_IN_USE: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
_IN_USE_LOCK = Lock()


class Derived:
    def __init__(self) -> None:
        self.made: dict[Hashable, Any] = {}
        self.last_used = 0.0
        self._owner = object()
        """Stands for it in `_IN_USE`, which must not keep it alive."""

    def get(self, build: Callable[[S], T], source: S, *, is_long: bool) -> T:
        self.last_used, made = monotonic(), self.made
        if build not in made and is_long:
            _outlasting(partial(self._make_once, made, build, source))
        if build not in made:  # If that thread failed, this raises its error.
            made.setdefault(build, build(source))
        found: T = made[build]
        return found

    def forget(self) -> None:
        self.made, self.last_used = {}, 0.0

    def originals(self, things: Iterable[T]) -> list[T]:
        """Given all of one type, in order. Each gives way to its forerunner, if that is in use.

        So a paragraph that a guard remembers is found, by identity, in a later parse too.
        """
        return [self._first((type(thing), n), thing) for n, thing in enumerate(things)]

    def _first(self, place: object, thing: T) -> T:
        with _IN_USE_LOCK:
            first: T = _IN_USE.setdefault((self._owner, place), thing)
        return first

    def _make_once(self, made: dict[Hashable, Any], build: Callable[[S], T], source: S) -> None:
        with self._first(build, Lock()):
            if build not in made:
                made[build] = build(source)


def _outlasting(work: Callable[[], None]) -> None:
    """Waits for it on a thread of its own, which goes on if a time limit stops the one that asked.

    Otherwise each request would begin it anew, and none would ever see it end.
    """

    def run() -> None:
        with suppress(Exception):
            work()
        running.release()

    running = Lock()
    running.acquire()
    Thread(target=run, name="handrail-parsing", daemon=True).start()
    while not running.acquire(timeout=_LOOK_SECONDS):
        pass  # A thread can be stopped only between waits.
