"""A tenant's documents: uploading, and each one's versions and their differences."""

from asyncio import to_thread
from collections.abc import Sequence

from fastapi import APIRouter, Request, Response

from handrail.errors import Refusal
from handrail.ingest.importing import Outcome
from handrail.server.admin import TheService, admit
from handrail.server.console.marking import differences
from handrail.server.console.pages import page
from handrail.server.console.session import SignedIn, Visitor, check_origin
from handrail.server.service import Service
from handrail.server.uploads import add_documents, read_upload
from handrail.store.columns import now
from handrail.store.documents import find_version
from handrail_validators.documents.document import Document
from handrail_validators.documents.library import Library
from handrail_validators.grounding.changes import changes_between

router = APIRouter()


@router.get("/documents")
def documents(service: TheService, visitor: SignedIn, tenant: str = "") -> Response:
    admit(service, visitor.admin, tenant := visitor.tenant(tenant))
    return _listing(service, visitor, tenant, ())


@router.post("/documents")
async def upload(service: TheService, visitor: SignedIn, request: Request, tenant: str) -> Response:
    admit(service, visitor.admin, tenant, changing=True)
    async with read_upload(request, service.limits) as form:
        check_origin(request, form, visitor.csrf)
        outcomes = await add_documents(service, tenant, visitor.admin.name, form)
    return await to_thread(_listing, service, visitor, tenant, outcomes)


@router.get("/documents/{tenant}/{document_id:path}")
def timeline(
    service: TheService,
    visitor: SignedIn,
    tenant: str,
    document_id: str,
    old: str = "",
    new: str = "",
) -> Response:
    admit(service, visitor.admin, tenant)
    if not (versions := service.documents.load(tenant, document_id)):
        raise Refusal(404, "document_not_found", "There is no such document.")
    after = find_version(f"{document_id}@{new}", versions) if new else versions[-1]
    previous = versions[max(0, versions.index(after) - 1)]
    before = find_version(f"{document_id}@{old}", versions) if old else previous
    return page(
        "document",
        visitor=visitor,
        tenant=tenant,
        versions=versions,
        scope=Library(versions).scope(),
        today=now().date(),
        before=before,
        after=after,
        changes=[(c, *differences(c.before, c.after)) for c in changes_between(before, after)],
    )


def _listing(
    service: Service, visitor: Visitor, tenant: str, outcomes: Sequence[Outcome]
) -> Response:
    """From the store, since this worker's snapshot may not have an upload yet."""
    stored = service.documents.load(tenant)
    versions: dict[str, list[Document]] = {}
    for document in stored:
        versions.setdefault(document.id, []).append(document)
    in_force = Library(stored).scope().in_force
    return page(
        "documents",
        422 if any(outcome.status == "refused" for outcome in outcomes) else 200,
        visitor=visitor,
        tenant=tenant,
        versions=versions,
        in_force=in_force,
        outcomes=outcomes,
    )
