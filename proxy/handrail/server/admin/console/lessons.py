"""A tenant's lessons, of which some wait for an admin."""

from typing import Literal

from fastapi import APIRouter, Response

from handrail.server.admin.access import TheWorker, lessons_for, review_lesson
from handrail.server.admin.console.pages import go_to, link, page
from handrail.server.admin.console.session import Posted, SignedIn

router = APIRouter()


@router.get("/lessons")
def lessons(worker: TheWorker, visitor: SignedIn, tenant: str = "") -> Response:
    rows = lessons_for(worker, visitor.admin, tenant := visitor.tenant(tenant))
    rows.sort(key=lambda row: row["status"] != "pending")
    return page("lessons", visitor=visitor, tenant=tenant, lessons=rows)


@router.post("/lessons/{tenant}/{lesson_id}/{change}")
def review(
    worker: TheWorker,
    visitor: SignedIn,
    _form: Posted,
    tenant: str,
    lesson_id: str,
    change: Literal["accept", "delete"],
) -> Response:
    review_lesson(worker, visitor.admin, tenant, lesson_id, accept=change == "accept")
    return go_to(link("lessons", tenant=tenant))
