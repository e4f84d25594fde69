"""The admin API, which exists only when the configuration names an admin key."""

from typing import Literal

from fastapi import APIRouter, Request

from handrail.codec import Json
from handrail.errors import Refusal
from handrail.policy.admins import Admin
from handrail.server.service import Service
from handrail.store.approvals import Approval


def sees(admin: Admin, approval: Approval) -> bool:
    return admin.covers(approval.tenant, approval.key_name)


def admit_to_tenant(service: Service, request: Request, tenant: str) -> str:
    """The admin's name."""
    admin = service.authenticate_admin(request.headers)
    if not (admin.covers(tenant) and service.has_tenant(tenant)):
        raise Refusal(404, "tenant_not_found", f"{admin.name} has no tenant `{tenant}`.")
    if request.method != "GET" and admin.role != "admin":
        raise Refusal(403, "not_permitted", "Only an admin can change that.")
    return admin.name


def admin_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/admin")

    @router.get("/approvals")
    def list_approvals(
        request: Request, status: Literal["pending", "all"] = "pending"
    ) -> list[Json]:
        admin = service.authenticate_admin(request.headers)
        found = service.approvals.latest(pending_only=status == "pending")
        return [approval.to_json() for approval in found if sees(admin, approval)]

    @router.post("/approvals/{approval_id}/{decision}")
    def decide(approval_id: str, decision: Literal["approve", "deny"], request: Request) -> Json:
        admin = service.authenticate_admin(request.headers)
        if admin.role == "auditor":
            raise Refusal(403, "not_permitted", "An auditor cannot decide approvals.")
        decided = service.approvals.decide(
            approval_id, approve=decision == "approve", by=admin.name, may=lambda a: sees(admin, a)
        )
        return decided.to_json()

    @router.get("/tenants/{tenant}/lessons")
    def list_lessons(tenant: str, request: Request) -> list[Json]:
        admit_to_tenant(service, request, tenant)
        scope = service.libraries.of(tenant).scope()
        return [case.to_json(scope) for case in service.lessons.all(tenant)]

    @router.post("/tenants/{tenant}/lessons/{lesson_id}/accept", status_code=204)
    def accept_lesson(tenant: str, lesson_id: str, request: Request) -> None:
        service.lessons.accept(tenant, lesson_id, admit_to_tenant(service, request, tenant))

    @router.delete("/tenants/{tenant}/lessons/{lesson_id}", status_code=204)
    def delete_lesson(tenant: str, lesson_id: str, request: Request) -> None:
        service.lessons.delete(tenant, lesson_id, admit_to_tenant(service, request, tenant))

    return router
