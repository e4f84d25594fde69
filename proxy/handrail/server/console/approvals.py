"""The queue of calls that wait for a person."""

from typing import Literal

from fastapi import APIRouter, Response

from handrail.server import admin
from handrail.server.admin import TheService
from handrail.server.console.pages import go_to, link, page
from handrail.server.console.session import Posted, SignedIn

_MOST_DECIDED = 20

router = APIRouter()


@router.get("/approvals")
def queue(service: TheService, visitor: SignedIn, decided: str = "") -> Response:
    pending = admin.approvals_for(service, visitor.admin, pending_only=True)
    latest = admin.approvals_for(service, visitor.admin, pending_only=False)
    return page(
        "approvals",
        visitor=visitor,
        pending=pending,
        earlier=[approval for approval in latest if approval.state != "pending"][:_MOST_DECIDED],
        decided=next((approval for approval in latest if approval.id == decided), None),
    )


@router.post("/approvals/{approval_id}/{decision}")
def decide(
    service: TheService,
    visitor: SignedIn,
    _form: Posted,
    approval_id: str,
    decision: Literal["approve", "deny"],
) -> Response:
    admin.decide(service, visitor.admin, approval_id, approve=decision == "approve")
    return go_to(link("approvals", decided=approval_id))
