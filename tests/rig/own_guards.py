"""A tenant's own guards, written against the public library alone."""

import builtins
import os
import signal
import threading
import time
from contextlib import suppress
from datetime import date
from decimal import Decimal

from handrail.guards import Guard, OnRequest, OnTurn
from handrail.guards.guard import Needs
from handrail_validators import Edit, Finding, Rewrite
from handrail_validators.findings import Job


class NoPromises:
    held_from = None

    def __init__(self, context, word="guarantee"):
        self.word = word

    def feed(self, segment):
        if (at := segment.prose.find(self.word)) >= 0:
            edit = segment.edit(at, at + len(self.word), "expect")
            yield Finding("promise", "The answer made a promise.", {"fix": [edit]})

    def flush(self):
        return ()


def short(answer, context, limit):
    if len(answer) > limit:
        yield Finding(
            "too_long", "The answer is too long.", {"fix": [Edit(limit, len(answer), "…")]}
        )


def no_payments(calls, context):
    return [Finding("payment", "No payments.") for call in calls if call.name == "pay"]


def on_topic(context):
    off_topic = "football" in context.conversation.question
    return Finding("off_topic", "Ask about work.") if off_topic else None


def costs(answer, context):
    yield Finding("cost", "Costly.", details={"cost": Decimal("1.50"), 7: {date(2026, 1, 2)}})


def hangs(context):
    threading.Event().wait()


def spins(answer, context):
    while True:
        pass


def rewords(calls, context):
    return Finding("reworded", "The text was to change.", {"fix": [Edit(0, 1, "X")]})


def empties(calls, context):
    return Finding("emptied", "No arguments.", {"fix": [Rewrite(calls[0], "{}")]})


class FewCalls(Guard):
    """Written as the built-in guards are."""

    most: int = 1

    def set_up(self, others):
        yield OnRequest(on_topic, "block")
        yield OnTurn(self._count, "block")

    def _count(self, turn, context):
        if len(turn.calls) > self.most:
            yield Finding("too_many", "One call at a time.")


class Stubborn:
    """Reports what it can, and then works on and on, whatever is raised at it."""

    held_from = None

    def __init__(self, context, catches, times):
        self.catches, self.times = getattr(builtins, catches), times

    def feed(self, segment):
        yield Finding("begun", "It has begun.")
        for _ in range(self.times):
            with suppress(self.catches):
                spins(segment.text, None)

    def flush(self):
        return ()


def defers(answer, context):
    return [Job(lambda: time.sleep(0.05) or ())] * 10_000


def spins_if_asked(context):
    if context.conversation.question == "Spin.":
        spins("", context)


class MindsTheLoop(Guard):
    """Objects to every call. Its mask fails if it is given a long text on the event loop."""

    action: str

    def set_up(self, others):
        yield Needs(mask=self._mask)
        yield OnTurn(lambda turn, context: [Finding("call", "A call.")], self.action)

    def _mask(self, text, known=()):
        assert len(text) < 100_000 or threading.current_thread() is not threading.main_thread()
        return text


class StopsTheServer(Guard):
    """Its mask, on a thread, tells the server to stop, and then outlasts it."""

    def set_up(self, others):
        yield Needs(mask=self._mask)

    def _mask(self, text, known=()):
        if threading.current_thread() is not threading.main_thread():
            os.kill(os.getpid(), signal.SIGTERM)
            threading.Event().wait()
        return text
