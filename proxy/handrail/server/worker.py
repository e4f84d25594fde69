"""What one worker keeps between requests, and keeps fresh."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from functools import partial

from handrail.consulting import Consultant
from handrail.errors import HandrailError, Refusal
from handrail.gate.receipt import receipt_ids
from handrail.policy.config import Config
from handrail.policy.keys import digest_of
from handrail.policy.model import lineup_of
from handrail.policy.tenant import Caller, Tenant
from handrail.policy.tenants import Tenants
from handrail.server.auth import Credentials
from handrail.server.proxy.approvals import announce
from handrail.server.proxy.offload import Offload
from handrail.server.proxy.quotas import Quotas
from handrail.server.state.libraries import Libraries
from handrail.server.state.policy_history import Changes
from handrail.server.state.policy_loading import load_for_serving
from handrail.server.state.roster import Roster, RosterFile
from handrail.server.state.sign_ins import SignIns
from handrail.server.telemetry.admin_requests import AdminRequests
from handrail.server.telemetry.metrics import Metrics
from handrail.server.telemetry.stream import Stream
from handrail.server.telemetry.traces import Traces
from handrail.store.approvals import ApprovalStore
from handrail.store.audit import AuditTrail
from handrail.store.database import Database
from handrail.store.documents import DocumentStore
from handrail.store.lessons import LessonStore
from handrail.store.policies import PolicyStore
from handrail.store.record import EVERY_TENANT
from handrail.store.recorder import Recorder
from handrail.store.responses import ResponseStore
from handrail.store.retention import purge_expired, purge_records
from handrail.store.sessions import SessionStore
from handrail.upstreams.router import Router
from handrail_validators.cache import Cache

_POLL_SECONDS = 0.3
_PURGE_SECONDS = 600

log = logging.getLogger("handrail")


class Worker:
    def __init__(self, config: Config, *, serves: bool = True) -> None:
        """Loads all that the policies need, so that the first request is as fast as any.

        One that `serves` nobody only finds mistakes, and so loads no documents.
        """
        settings = config.settings
        self.config, self.limits = config, settings.limits
        self.metrics, self.router = Metrics(), Router(config)
        self.traces = Traces(settings.traces.endpoint) if settings.traces else None
        self.offload, self.receipt_ids = Offload(self.limits.guard_seconds), receipt_ids()
        self.rejected_extras: dict[tuple[str, str, str], set[str]] = {}
        """The optional fields that each upstream, path and model has turned out not to take."""
        self.consultant, self.judging = Consultant(self.router, self.limits), Counter[str]()
        """How many of each tenant's replies are being judged after they went out."""
        self.metrics_token = config.metrics_token
        prepare = partial(load_for_serving, config, self.offload.processes, Cache())
        self._tenants = Tenants(config.policies, prepare)
        self.roster_file = RosterFile(config, lambda: self.callers)
        self._troubles: dict[str, str] = {}
        """What could not be refreshed last time, and why."""
        self._problems: dict[str, str] = {}
        database = self.database = Database.of(config)
        _ = database.chain  # A signing key that is missing stops the start.
        self.audit, self.recorder = AuditTrail(database), Recorder(database)
        self.approvals, self.lessons = ApprovalStore(database), LessonStore(database)
        self.policies, self.sessions = PolicyStore(database), SessionStore(database)
        self.documents, self.quotas = DocumentStore(database), Quotas(database)
        self.libraries = Libraries(config, self.documents)
        self._changes = Changes(self.policies, self.sessions, self._tenants, self.roster_file)
        self.sign_ins = SignIns(database)
        self.admin_requests, streaming = AdminRequests(database), settings.audit.stream
        self._stream = streaming and Stream(config, streaming, database, self.metrics)
        self._report_problems()
        self._tend_store()
        self.metrics.store_up.set(True)
        if serves:
            self.libraries.start()
            self._refresh_libraries()
            self._embed(seconds=0)

    def has_refused_policy(self, tenant: str) -> bool:
        return bool(self._problems.get(tenant))

    @property
    def tenants(self) -> Mapping[str, Tenant]:
        return self._tenants.in_force

    @property
    def callers(self) -> Mapping[str, Caller]:
        return self._tenants.callers

    @property
    def roster(self) -> Roster:
        return self.roster_file.in_force

    @property
    def store_is_up(self) -> bool:
        return not (self.recorder.failing or "store" in self._troubles)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        chores: list[tuple[str, Callable[[], Awaitable[None]], float]] = [
            ("policies", partial(asyncio.to_thread, self._refresh_policies), _POLL_SECONDS),
            ("admins", partial(asyncio.to_thread, self._refresh_admins), _POLL_SECONDS),
            ("sign-ins", partial(asyncio.to_thread, self.sign_ins.record), _POLL_SECONDS),
            ("refusals", partial(asyncio.to_thread, self.admin_requests.record), _POLL_SECONDS),
            ("store", partial(asyncio.to_thread, self._tend_store), _POLL_SECONDS),
            ("documents", partial(asyncio.to_thread, self._refresh_libraries), _POLL_SECONDS),
            ("embeddings", partial(asyncio.to_thread, self._embed, 5), 1),
            ("webhooks", self._announce, 1),
            ("retention", partial(asyncio.to_thread, self._purge), _PURGE_SECONDS),
        ]
        if self._stream:
            chores.append(("stream", self._stream.send, 1))
        watchers = [asyncio.create_task(self._watch(*chore)) for chore in chores]
        try:
            async with self.router.connected():
                yield
        finally:
            for watcher in watchers:
                watcher.cancel()
            await self.recorder.drain()
            with suppress(HandrailError):
                self.sign_ins.record(stopping=True)
                self.admin_requests.record(stopping=True)
                if self._stream:
                    self._stream.close()
            self.database.close()
            if self.traces:
                self.traces.close()

    def responses(self, tenant: str, end_user: str | None = None) -> ResponseStore:
        lifetime = timedelta(days=self.limits.response_days)
        return ResponseStore(self.database, tenant, lifetime, end_user)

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

    async def _announce(self) -> None:
        await announce(self.approvals, self.callers, self.config.policies, self.roster.public_url)

    async def _watch(
        self, what: str, refresh: Callable[[], Awaitable[None]], seconds: float
    ) -> None:
        await asyncio.sleep(min(seconds, 1))
        while True:
            try:
                await refresh()
            except Exception as error:
                known = isinstance(error, HandrailError | OSError)
                problem = str(error) if known else type(error).__name__
                if self._troubles.get(what) != problem:
                    log.error(f"{what} not refreshed", extra={"fields": {"problem": problem}})
                self._troubles[what] = problem
            else:
                self._troubles.pop(what, None)
            self.metrics.store_up.set(self.store_is_up)
            await asyncio.sleep(seconds)

    def _refresh_libraries(self) -> None:
        self.libraries.refresh()
        for tenant, faults in self.libraries.faults().items():
            self.metrics.series(self.metrics.documents_altered, tenant).set(faults)

    def _embed(self, seconds: float) -> None:
        callers = self._tenants.callers.values()
        self.libraries.embed(
            {c.tenant for c in callers if lineup_of(c.profile).needs.vectors}, seconds
        )

    def _tend_store(self) -> None:
        self.recorder.probe()
        self._changes.record()
        self.database.checkpoint()

    def _purge(self) -> None:
        purge_expired(self.database)
        in_force = {name: tenant.profiles[None].audit.days for name, tenant in self.tenants.items()}
        for name, days in (self.policies.retention() | in_force).items():
            try:
                if days:
                    purge_records(self.database, name, days, streamed=bool(self._stream))
            except Refusal as refusal:  # The other tenants' purges go on.
                log.error("not purged", extra={"fields": {"tenant": name, "problem": str(refusal)}})

    def _refresh_policies(self) -> None:
        if self._tenants.refresh():
            self._report_problems()
            if not any(self._problems.values()):
                log.info("policies reloaded")

    def _refresh_admins(self) -> None:
        self.roster_file.refresh()
        self.metrics.policy_broken.labels(EVERY_TENANT).set(bool(self.roster_file.problem))

    def _report_problems(self) -> None:
        before, self._problems = self._problems, self._tenants.problems
        for tenant in before | self._problems:
            problem = self._problems.get(tenant, "")
            self.metrics.policy_broken.labels(tenant).set(bool(problem))
            if problem and problem != before.get(tenant):
                fields = {"tenant": tenant, "problem": problem}
                log.error(
                    "policy broken; the last good one stays in force", extra={"fields": fields}
                )
