"""Who may do what through the admin API and the console."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from handrail.codec import Json
from handrail.errors import Refusal
from handrail.policy.admins import Admin
from handrail.server.worker import Worker
from handrail.store.approvals import Approval
from handrail.store.record import Record

_BEARER = HTTPBearer(auto_error=False, description="A key from `admins` in handrail.yaml.")


def _worker(request: Request) -> Worker:
    worker: Worker = request.app.state.worker
    return worker


def _key_holder(request: Request, _documented: Annotated[object, Depends(_BEARER)]) -> Admin:
    return _worker(request).authenticate_admin(request.headers)


TheWorker = Annotated[Worker, Depends(_worker)]
KeyHolder = Annotated[Admin, Depends(_key_holder)]


def admit(worker: Worker, admin: Admin, tenant: str, *, changing: bool = False) -> None:
    if not (admin.covers(tenant) and tenant in worker.tenants):
        raise Refusal(404, "tenant_not_found", f"{admin.name} has no tenant `{tenant[:80]}`.")
    if changing and admin.role != "admin":
        raise Refusal(403, "not_permitted", "Only an admin can change that.")


def approvals_for(
    worker: Worker, admin: Admin, tenant: str = "", *, pending_only: bool
) -> list[Approval]:
    found = worker.approvals.latest(tenants_for(worker, admin, tenant), pending_only=pending_only)
    return [approval for approval in found if admin.covers(approval.tenant, approval.key_name)]


def decide(worker: Worker, admin: Admin, approval_id: str, *, approve: bool) -> Approval:
    if admin.role == "auditor":
        raise Refusal(403, "not_permitted", "An auditor cannot decide approvals.")
    return worker.approvals.decide(
        approval_id,
        approve=approve,
        by=admin.name,
        may=lambda a: admin.covers(a.tenant, a.key_name),
    )


def review_lesson(
    worker: Worker, admin: Admin, tenant: str, lesson_id: str, *, accept: bool
) -> None:
    admit(worker, admin, tenant, changing=True)
    if not any(lesson["id"] == lesson_id for lesson in lessons_for(worker, admin, tenant)):
        raise Refusal(404, "lesson_not_found", f"{admin.name} has no lesson {lesson_id[:80]}.")
    (worker.lessons.accept if accept else worker.lessons.delete)(tenant, lesson_id, admin.name)


def lessons_for(worker: Worker, admin: Admin, tenant: str) -> list[Json]:
    admit(worker, admin, tenant)
    scope, cases = worker.libraries.of(tenant).scope(), worker.lessons.all(tenant)
    return [case.to_json(scope) for case in cases if admin.covers(tenant, case.key_name)]


def tenants_for(worker: Worker, admin: Admin, only: str | None = None) -> list[str] | None:
    """None stands for all. A tenant whose file is gone still has its records."""
    if only:
        return [only] if admin.covers(only) else []
    if "*" in admin.tenants:
        return None
    return list(filter(admin.covers, {*worker.tenants, *worker.policies.retention()}))


def may_read(admin: Admin, record: Record) -> bool:
    return admin.covers(record.tenant, record.entry.get("key") or "")


def record_for(worker: Worker, admin: Admin, record_id: str) -> Record:
    record = worker.audit.get(record_id)
    if record is None or not may_read(admin, record):
        raise Refusal(404, "record_not_found", f"{admin.name} has no record {record_id[:80]}.")
    return record
