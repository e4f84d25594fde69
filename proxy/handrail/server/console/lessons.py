"""A tenant's lessons, of which some wait for an admin."""

from typing import Literal

from fastapi import APIRouter, Response

from handrail.server.admin import TheService, admit
from handrail.server.console.pages import go_to, link, page
from handrail.server.console.session import Posted, SignedIn

router = APIRouter()


@router.get("/lessons")
def lessons(service: TheService, visitor: SignedIn, tenant: str = "") -> Response:
    admit(service, visitor.admin, tenant := visitor.tenant(tenant))
    scope, cases = service.libraries.of(tenant).scope(), service.lessons.all(tenant)
    rows = [case.to_json(scope) for case in cases if visitor.admin.covers(tenant, case.key_name)]
    rows.sort(key=lambda row: row["status"] != "pending")
    return page("lessons", visitor=visitor, tenant=tenant, lessons=rows)


@router.post("/lessons/{tenant}/{lesson_id}/{change}")
def review(
    service: TheService,
    visitor: SignedIn,
    _form: Posted,
    tenant: str,
    lesson_id: str,
    change: Literal["accept", "delete"],
) -> Response:
    admit(service, visitor.admin, tenant, changing=True)
    store = service.lessons
    (store.accept if change == "accept" else store.delete)(tenant, lesson_id, visitor.admin.name)
    return go_to(link("lessons", tenant=tenant))
