"""Who may do what through the admin API and the console."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, TypeVar

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from handrail.codec import Json
from handrail.errors import Refusal, not_found
from handrail.moments import read_period
from handrail.policy.model import lineup_of
from handrail.policy.people import Person
from handrail.server.admin.door import holder_of
from handrail.server.auth import Credentials
from handrail.server.worker import Worker
from handrail.store.approvals import Approval, Choice
from handrail.store.documents import DocumentStore
from handrail.store.proposals import ProposalStore
from handrail.store.record import Record
from handrail.store.second_person import Proposing
from handrail_validators.lazy import cached_property

T = TypeVar("T")

_BEARER = HTTPBearer(auto_error=False, description="A key from `admins` in handrail.yaml.")


@dataclass(frozen=True)
class Access:
    """What one person may see and change on this worker."""

    worker: Worker
    admin: Person

    def admit(self, tenant: str, *, changing: bool = False) -> None:
        if not (self.admin.covers(tenant) and tenant in self.worker.tenants):
            raise not_found("tenant", f"{self.admin.name} has no tenant `{tenant[:80]}`.")
        if changing and not self.admin.acts_as("admin", tenant):
            raise Refusal(403, "not_permitted", "Only an admin can change that.")

    def run(self, tenant: str, work: Callable[..., T], *arguments: object) -> Awaitable[T]:
        """Work that may take long, and so must keep to its tenant's threads."""
        return self.worker.offload.in_lane(tenant, "admin", work, *arguments)

    def documents(self, tenant: str, *, changing: bool = False) -> DocumentStore:
        """The store, once the admin is admitted to that tenant."""
        self.admit(tenant, changing=changing)
        store = self.worker.documents
        if changing and store.needs_second_person(tenant, self.worker.tenants[tenant]):
            return Proposing(self.worker.database, self.admin)
        return store

    def proposals(self, tenant: str) -> ProposalStore:
        self.admit(tenant)
        return ProposalStore(self.worker.database)

    def covered(self, only: str) -> list[str] | None:
        """Tenants, or None for all. One whose file is gone still has its records."""
        if only:
            return [only] if self.admin.covers(only) else []
        if "*" in self.admin.tenants:
            return None
        known = {*self.worker.tenants, *self.worker.policies.retention()}
        return list(filter(self.admin.covers, known))

    @cached_property
    def own_keys(self) -> dict[str, str]:
        """The tenant of each key, by its digest, whose calls they may decide as its owner."""
        return {
            digest: caller.tenant
            for digest, caller in self.worker.callers.items()
            if self.admin.is_named(caller.key.owner)
            and (settings := lineup_of(caller.profile).needs.approvals)
            and settings.owners_decide
        }

    def approvals(self, tenant: str = "", *, pending_only: bool) -> list[Approval]:
        tenants = self.covered(tenant)
        if tenants is not None:
            tenants += [own for own in self.own_keys.values() if tenant in ("", own)]
        found = self.worker.approvals.latest(tenants, pending_only=pending_only)
        return list(filter(self.may_see, found))

    def may_see(self, approval: Approval) -> bool:
        return self.admin.covers(approval.tenant, approval.key_name) or self._owns(approval)

    def may_decide(self, approval: Approval, *, for_a_period: bool = False) -> bool:
        """An owner decides a call at a time. More is an exception to the policy."""
        approves = self.admin.acts_as("approver", approval.tenant, approval.key_name)
        return approves or (self._owns(approval) and not for_a_period)

    def _owns(self, approval: Approval) -> bool:
        return self.own_keys.get(approval.key_digest) == approval.tenant

    def decide(
        self, approval_id: str, choice: Choice, period: str | None = None, reason: str = ""
    ) -> Approval:
        admin, approvals = self.admin, self.worker.approvals
        if admin.roles == ["auditor"] and not self.own_keys:
            raise Refusal(403, "not_permitted", "An auditor cannot decide approvals.")
        return approvals.decide(
            approval_id,
            choice,
            reason=reason,
            by=admin.name,
            period=None if period is None else read_period(period),
            may=partial(self.may_decide, for_a_period=period is not None),
        )

    def lessons(self, tenant: str) -> list[Json]:
        self.admit(tenant)
        scope, cases = self.worker.libraries.of(tenant).scope(), self.worker.lessons.all(tenant)
        return [case.to_json(scope) for case in cases if self.admin.covers(tenant, case.key_name)]

    def review_lesson(self, tenant: str, lesson_id: str, *, accept: bool) -> None:
        self.admit(tenant, changing=True)
        named = (case for case in self.worker.lessons.all(tenant) if case.id == lesson_id)
        if not any(self.admin.acts_as("admin", tenant, case.key_name) for case in named):
            raise not_found("lesson", f"{self.admin.name} has no lesson {lesson_id[:80]}.")
        change = self.worker.lessons.accept if accept else self.worker.lessons.delete
        change(tenant, lesson_id, self.admin.name)

    def may_read(self, record: Record) -> bool:
        return self.admin.covers(record.tenant, record.entry.get("key") or "")

    def may_mark(self, record: Record) -> bool:
        """An auditor changes nothing, not even the figures that they are there to check."""
        reviews = self.admin.acts_as("approver", record.tenant, record.entry.get("key") or "")
        return reviews and record.tenant in self.worker.tenants

    def record(self, record_id: str) -> Record:
        record = self.worker.audit.get(record_id)
        if record is None or not self.may_read(record):
            raise not_found("record", f"{self.admin.name} has no record {record_id[:80]}.")
        return record


def _worker(request: Request) -> Worker:
    worker: Worker = request.app.state.worker
    return worker


def _key_holder(request: Request, _documented: Annotated[object, Depends(_BEARER)]) -> Access:
    worker, key = _worker(request), Credentials.read(request.headers).key
    request.state.admin = holder_of(worker, request, key, "api")
    return Access(worker, request.state.admin)


TheWorker = Annotated[Worker, Depends(_worker)]
KeyHolder = Annotated[Access, Depends(_key_holder)]
