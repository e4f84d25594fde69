"""What one worker keeps between requests, and keeps fresh."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import partial

from handrail.errors import HandrailError, Refusal
from handrail.policy.admins import Admin
from handrail.policy.config import Config
from handrail.policy.keys import digest_of
from handrail.policy.tenant import Caller
from handrail.policy.tenants import Tenants
from handrail.server.approvals import announce
from handrail.server.credentials import Credentials
from handrail.server.libraries import Libraries
from handrail.server.loading import load_guards
from handrail.server.metrics import Metrics
from handrail.store.approvals import ApprovalStore
from handrail.store.audit import AuditTrail
from handrail.store.database import Database
from handrail.store.documents import DocumentStore
from handrail.store.lessons import LessonStore
from handrail.store.responses import ResponseStore, purge_expired
from handrail.upstreams.router import Router

_POLL_SECONDS = 0.3

log = logging.getLogger("handrail")


class Service:
    def __init__(self, config: Config) -> None:
        """Loads all that the policies need, so that the first request is as fast as any."""
        self.config, self.limits = config, config.settings.limits
        self.metrics = Metrics()
        self.troubles: dict[str, str] = {}
        """What could not be refreshed last time, and why."""
        self.router = Router(config)
        self._tenants = Tenants(config.policies, load_guards)
        self.admins = config.admins()
        for digest in self.admins.keys() & self._tenants.callers.keys():
            message = (
                f"{self.admins[digest].name}'s key is also a tenant's. An agent must not hold it."
            )
            raise HandrailError(config.file.problem(["admins"], message))
        self._problems: dict[str, str] = {}
        self._database = Database(config.store)
        self.audit = AuditTrail(self._database)
        self.approvals = ApprovalStore(self._database)
        self.lessons = LessonStore(self._database)
        self.documents = DocumentStore(self._database)
        self.libraries = Libraries(config, self.documents)
        self._take_up_policies()
        self.libraries.refresh()
        self._embed(seconds=0)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        chores: list[tuple[str, Callable[[], Awaitable[None]], float]] = [
            ("policies", partial(asyncio.to_thread, self._refresh_policies), _POLL_SECONDS),
            ("store", partial(asyncio.to_thread, self._refresh_store), _POLL_SECONDS),
            ("embeddings", partial(asyncio.to_thread, self._embed, 5), 1),
            ("webhooks", self._announce, 1),
            ("expiry", partial(asyncio.to_thread, purge_expired, self._database), 60),
        ]
        watchers = [asyncio.create_task(self._watch(*chore)) for chore in chores]
        try:
            async with self.router.connected():
                yield
        finally:
            for watcher in watchers:
                watcher.cancel()
            await self.audit.drain()
            self._database.close()

    def responses(self, tenant: str) -> ResponseStore:
        return ResponseStore(self._database, tenant, timedelta(days=self.limits.response_days))

    def authenticate(self, headers: Mapping[str, str]) -> tuple[Caller, Credentials]:
        credentials, callers = Credentials.read(headers), self._tenants.callers
        key = credentials.key
        caller = callers.get(digest_of(key)) if key else None
        if credentials.provider_key and digest_of(credentials.provider_key) in callers:
            credentials = Credentials(key, None)  # No Handrail key may go upstream.
        if caller and not caller.key.expired:
            return caller, credentials
        self.metrics.unauthorized.inc()
        if caller:
            raise Refusal(401, "expired_api_key", "This Handrail key has expired.")
        missing = "No key was sent. Send one as `Authorization: Bearer KEY`."
        unknown = "This is not a Handrail key, or it has been revoked."
        raise Refusal(401, "invalid_api_key", unknown if key else missing)

    def authenticate_admin(self, headers: Mapping[str, str]) -> Admin:
        digest = digest_of(Credentials.read(headers).key)
        admin = self.admins.get(digest)
        if admin is None or admin.expired or digest in self._tenants.callers:
            self.metrics.unauthorized.inc()
            raise Refusal(
                401, "invalid_api_key", "This needs an admin key, which no tenant's key is."
            )
        return admin

    async def _announce(self) -> None:
        await announce(self.approvals, self._tenants.callers, self.config.policies)

    async def _watch(
        self, what: str, refresh: Callable[[], Awaitable[None]], seconds: float
    ) -> None:
        while True:
            await asyncio.sleep(seconds)
            try:
                await refresh()
            except Exception as error:
                known = isinstance(error, HandrailError | OSError)
                problem = str(error) if known else type(error).__name__
                if self.troubles.get(what) != problem:
                    log.error(f"{what} not refreshed", extra={"fields": {"problem": problem}})
                self.troubles[what] = problem
            else:
                self.troubles.pop(what, None)

    def has_tenant(self, tenant: str) -> bool:
        return tenant in self._tenants.problems

    def _embed(self, seconds: float) -> None:
        callers = self._tenants.callers.values()
        self.libraries.embed(
            {caller.tenant for caller in callers if caller.profile.retrieval}, seconds
        )

    def _refresh_store(self) -> None:
        self.libraries.refresh()
        self.audit.probe()

    def _refresh_policies(self) -> None:
        if self._tenants.refresh():
            self._take_up_policies()
            if not any(self._problems.values()):
                log.info("policies reloaded")

    def _take_up_policies(self) -> None:
        before, self._problems = self._problems, self._tenants.problems
        for tenant in before | self._problems:
            problem = self._problems.get(tenant, "")
            self.metrics.policy_broken.labels(tenant).set(bool(problem))
            if problem and problem != before.get(tenant):
                fields = {"tenant": tenant, "problem": problem}
                log.error(
                    "policy broken; the last good one stays in force", extra={"fields": fields}
                )
