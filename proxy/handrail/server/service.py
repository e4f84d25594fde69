"""What one worker keeps between requests, and keeps fresh."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager

from handrail.errors import HandrailError, Refusal
from handrail.gate.guards import guards_of
from handrail.policy.config import Config
from handrail.policy.keys import digest_of
from handrail.policy.tenant import Caller
from handrail.policy.tenants import Tenants
from handrail.server.libraries import Libraries
from handrail.server.metrics import Metrics
from handrail.store.audit import AuditTrail
from handrail.store.database import Database
from handrail.store.documents import DocumentStore
from handrail.upstreams.router import Router

_POLL_SECONDS = 0.3

log = logging.getLogger("handrail")


def presented_key(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return (token if scheme.lower() == "bearer" else headers.get("x-api-key", "")).strip()


class Service:
    router: Router

    def __init__(self, config: Config) -> None:
        """Loads all that the policies need, so that the first request is as fast as any."""
        self.config, self.limits = config, config.settings.limits
        self.metrics = Metrics()
        self.troubles: dict[str, str] = {}
        """What could not be refreshed last time, and why."""
        self._tenants = Tenants(config.policies)
        self._problems: dict[str, str] = {}
        self._database = Database(config.store)
        self.audit = AuditTrail(self._database)
        self.libraries = Libraries(DocumentStore(self._database))
        self._take_up_policies()
        self.libraries.refresh()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self.router = Router(self.config)
        watchers = [
            asyncio.create_task(self._watch("policies", self._refresh_policies)),
            asyncio.create_task(self._watch("store", self.libraries.refresh)),
        ]
        try:
            yield
        finally:
            for watcher in watchers:
                watcher.cancel()
            await self.audit.drain()
            await self.router.close()
            self._database.close()

    def authenticate(self, headers: Mapping[str, str]) -> Caller:
        key = presented_key(headers)
        caller = self._tenants.callers.get(digest_of(key)) if key else None
        if caller and not caller.key.expired:
            return caller
        self.metrics.unauthorized.inc()
        if caller:
            raise Refusal(401, "expired_api_key", "This Handrail key has expired.")
        problem = "This is not a Handrail key" if key else "No key was sent"
        raise Refusal(
            401, "invalid_api_key", f"{problem}. Send one as `Authorization: Bearer KEY`."
        )

    async def _watch(self, what: str, refresh: Callable[[], None]) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                await asyncio.to_thread(refresh)
            except Exception as error:
                known = isinstance(error, HandrailError | OSError)
                problem = str(error) if known else type(error).__name__
                if self.troubles.get(what) != problem:
                    log.error(f"{what} not refreshed", extra={"fields": {"problem": problem}})
                self.troubles[what] = problem
            else:
                self.troubles.pop(what, None)

    def _refresh_policies(self) -> None:
        if self._tenants.refresh():
            self._take_up_policies()
            log.info("policies reloaded")

    def _take_up_policies(self) -> None:
        for caller in self._tenants.callers.values():
            guards_of(caller.profile)
        before, self._problems = self._problems, self._tenants.problems
        for tenant in before | self._problems:
            problem = self._problems.get(tenant, "")
            self.metrics.policy_broken.labels(tenant).set(bool(problem))
            if problem and problem != before.get(tenant):
                fields = {"tenant": tenant, "problem": problem}
                log.error(
                    "policy broken; the last good one stays in force", extra={"fields": fields}
                )
