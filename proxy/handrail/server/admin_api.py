"""The admin API, which exists only when the configuration names an admin key."""

from dataclasses import asdict
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import StreamingResponse

from handrail.codec import Json, dumps
from handrail.ingest.metadata import FIELDS, read_date
from handrail.ingest.reading import corrections
from handrail.server import admin as rules
from handrail.server.admin import KeyHolder, TheService, admit
from handrail.server.searching import Filters, matching
from handrail.server.uploads import add_documents, read_upload
from handrail.server.views import describe
from handrail.store.exporting import Format, exported
from handrail_validators.documents.library import Library

_ERRORS: dict[int | str, Json] = {
    status: {"description": "An error in OpenAI's shape."} for status in ("4XX", 503)
}
_FILE = {"type": "string", "format": "binary"}
_UPLOAD = {"files": {"type": "array", "items": _FILE}, "manifest": _FILE}
_UPLOAD |= {name: {"type": "string"} for name in FIELDS}
_FORM = {"multipart/form-data": {"schema": {"type": "object", "properties": _UPLOAD}}}
_MEDIA = {"jsonl": "application/x-ndjson", "csv": "text/csv"}


class Reply(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return dumps(content)


router = APIRouter(prefix="/admin", responses=_ERRORS, default_response_class=Reply)


@router.get("/records", tags=["Audit"])
def list_records(
    service: TheService,
    admin: KeyHolder,
    filters: Annotated[Filters, Depends()],
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> Reply:
    """Newest first. For the next page, give the last id as `before`."""
    return Reply([record.to_json() for record in islice(matching(service, admin, filters), limit)])


@router.get(
    "/records/export",
    tags=["Audit"],
    responses={200: {"content": {media: {} for media in _MEDIA.values()}}},
)
def export_records(
    service: TheService,
    admin: KeyHolder,
    filters: Annotated[Filters, Depends()],
    form: Annotated[Format, Query(alias="format")] = "jsonl",
) -> Response:
    """Every record that matches, oldest first, as JSON Lines or CSV."""
    lines = exported(matching(service, admin, filters, oldest_first=True), form)
    attachment = {"content-disposition": f'attachment; filename="handrail-audit.{form}"'}
    return StreamingResponse(lines, media_type=_MEDIA[form], headers=attachment)


@router.get("/records/{record_id}", tags=["Audit"])
def show_record(service: TheService, admin: KeyHolder, record_id: str) -> Reply:
    """One record, by its receipt's id."""
    return Reply(rules.record_for(service, admin, record_id).to_json())


@router.get("/approvals", tags=["Approvals"])
def list_approvals(
    service: TheService,
    admin: KeyHolder,
    status: Literal["pending", "all"] = "pending",
    tenant: str = "",
) -> Reply:
    """Those within the key's `tenants` and `key_names`, newest first."""
    found = rules.approvals_for(service, admin, tenant, pending_only=status == "pending")
    return Reply([approval.to_json() for approval in found])


@router.post("/approvals/{approval_id}/{decision}", tags=["Approvals"])
def decide_approval(
    service: TheService, admin: KeyHolder, approval_id: str, decision: Literal["approve", "deny"]
) -> Reply:
    """Let the calls through once, or refuse them. An auditor may not."""
    return Reply(rules.decide(service, admin, approval_id, approve=decision == "approve").to_json())


@router.get("/tenants/{tenant}/documents", tags=["Documents"])
def list_documents(service: TheService, admin: KeyHolder, tenant: str) -> Reply:
    """Every version, and whether it is in force today."""
    admit(service, admin, tenant)
    return Reply(describe(Library(service.documents.load(tenant)).scope()))


@router.post(
    "/tenants/{tenant}/documents",
    tags=["Documents"],
    openapi_extra={"requestBody": {"content": _FORM}},
)
async def upload_documents(
    service: TheService, admin: KeyHolder, tenant: str, request: Request, dry_run: bool = False
) -> Reply:
    """Add versions. The status is 422 if any file is refused; the others are still added."""
    admit(service, admin, tenant, changing=True)
    async with read_upload(request, service.limits) as form:
        outcomes = await add_documents(service, tenant, admin.name, form, dry_run=dry_run)
    refused = any(outcome.status == "refused" for outcome in outcomes)
    return Reply(list(map(asdict, outcomes)), 422 if refused else 200)


@router.patch("/tenants/{tenant}/documents/{name}", status_code=204, tags=["Documents"])
def correct_document(
    service: TheService,
    admin: KeyHolder,
    tenant: str,
    name: str,
    title: str | None = None,
    effective: str | None = None,
    collections: str | None = None,
) -> None:
    """Correct the title, date or collections of `id@version`."""
    admit(service, admin, tenant, changing=True)
    service.documents.correct(tenant, name, corrections(title, effective, collections), admin.name)


@router.post(
    "/tenants/{tenant}/documents/{document_id}/retire", status_code=204, tags=["Documents"]
)
def retire_document(
    service: TheService,
    admin: KeyHolder,
    tenant: str,
    document_id: str,
    day: Annotated[str, Query(alias="from")],
) -> None:
    """Take a document out of force `from` a day on."""
    admit(service, admin, tenant, changing=True)
    service.documents.retire(tenant, document_id, read_date(day), admin.name)


@router.get("/tenants/{tenant}/lessons", tags=["Lessons"])
def list_lessons(service: TheService, admin: KeyHolder, tenant: str) -> Reply:
    """Newest first."""
    return Reply(rules.lessons_for(service, admin, tenant))


@router.post("/tenants/{tenant}/lessons/{lesson_id}/accept", status_code=204, tags=["Lessons"])
def accept_lesson(service: TheService, admin: KeyHolder, tenant: str, lesson_id: str) -> None:
    """Let a pending lesson into prompts."""
    rules.review_lesson(service, admin, tenant, lesson_id, accept=True)


@router.delete("/tenants/{tenant}/lessons/{lesson_id}", status_code=204, tags=["Lessons"])
def delete_lesson(service: TheService, admin: KeyHolder, tenant: str, lesson_id: str) -> None:
    """Forget a lesson."""
    rules.review_lesson(service, admin, tenant, lesson_id, accept=False)
