"""Request rates, which each replica counts, and daily tokens, which all count in the store."""

import math
import os
import struct
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from hashlib import sha256
from pathlib import Path

from handrail.errors import Refusal
from handrail.policy.tenant import Caller
from handrail.server.proxy.offload import Share
from handrail.server.telemetry.metrics import SHARED_FOLDER
from handrail.store.columns import now
from handrail.store.database import Database
from handrail.store.tallies import tokens_since

_MINUTE = 60


class Quotas:
    """A rate's whole state is the time at which its allowance will be full again."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._full_at: dict[str, list[float]] = {}
        self._folder = os.environ.get(SHARED_FOLDER) if os.name == "posix" else None

    async def admit(self, caller: Caller, work: Share) -> None:
        own, tenants = caller.key.limits, caller.limits
        if own.tokens_per_day or tenants.tokens_per_day:
            midnight = now().replace(hour=0, minute=0, second=0, microsecond=0)
            used = await work.in_store(tokens_since, self._database, caller.tenant, midnight)
            wait = (midnight + timedelta(days=1) - now()).total_seconds()
            for whose, limit, spent in (
                ("key", own.tokens_per_day, used.get(caller.key.label, 0)),
                ("tenant", tenants.tokens_per_day, sum(used.values())),
            ):
                if limit and spent >= limit:
                    message = f"This {whose} has used its {limit:,} tokens for today (UTC)."
                    raise _too_many("daily_tokens_exceeded", message, wait)
        if own.requests_per_minute or tenants.requests_per_minute:
            self._count(caller)

    def _count(self, caller: Caller) -> None:
        """A request that one rate refuses does not count against the other."""
        rates = [
            ("tenant", caller.tenant, caller.limits.requests_per_minute),
            ("key", f"{caller.tenant}/{caller.key.label}", caller.key.limits.requests_per_minute),
        ]
        with ExitStack() as held:
            states = [
                (w, held.enter_context(self._state(name)), rate) for w, name, rate in rates if rate
            ]
            moment = time.monotonic()
            for whose, state, rate in states:
                if (wait := state[0] - moment + _MINUTE / rate - _MINUTE) > 0:
                    message = f"This {whose} may make {rate:,} requests a minute."
                    raise _too_many("rate_limit_exceeded", message, wait)
            for _, state, rate in states:
                state[0] = max(state[0], moment) + _MINUTE / rate

    @contextmanager
    def _state(self, name: str) -> Iterator[list[float]]:
        """Several workers keep it in a file, which they lock."""
        if self._folder is None:
            yield self._full_at.setdefault(name, [0.0])
            return
        import fcntl

        path = Path(self._folder, f"{sha256(name.encode(errors='replace')).hexdigest()}.rate")
        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT), "r+b", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            state = list(struct.unpack("d", file.read(8) or bytes(8)))
            yield state
            os.pwrite(file.fileno(), struct.pack("d", *state), 0)


def _too_many(code: str, message: str, seconds: float) -> Refusal:
    refusal = Refusal(429, code, message)
    refusal.headers = {"retry-after": str(max(1, math.ceil(seconds)))}
    if seconds > _MINUTE:  # The SDKs would otherwise try again at once.
        refusal.headers = {**refusal.headers, "x-should-retry": "false"}
    return refusal
