"""The queue of calls that wait for a person."""

from typing import Literal

from fastapi import APIRouter, Response

from handrail.server.admin.console.pages import go_to, link, page
from handrail.server.admin.console.session import Posted, SignedIn

_MOST_DECIDED = 20

router = APIRouter()


@router.get("/approvals")
def queue(visitor: SignedIn, decided: str = "") -> Response:
    pending = visitor.approvals(pending_only=True)
    latest = visitor.approvals(pending_only=False)
    return page(
        "approvals",
        visitor=visitor,
        pending=pending,
        earlier=[approval for approval in latest if approval.state != "pending"][:_MOST_DECIDED],
        decided=next((approval for approval in latest if approval.id == decided), None),
    )


@router.post("/approvals/{approval_id}/{decision}")
def decide(
    visitor: SignedIn, _form: Posted, approval_id: str, decision: Literal["approve", "deny"]
) -> Response:
    visitor.decide(approval_id, decision)
    return go_to(link("approvals", decided=approval_id))
