"""Reading stored versions again: first the differences, and then the decision."""

from fastapi import APIRouter, Request, Response

from handrail.server.admin.console.session import SignedIn, check_origin
from handrail.server.admin.uploads import offered_file, read_upload, reread_documents
from handrail_validators.documents.changes import changes_between

_NOTHING_TO_DO = ("unchanged", "no_original")

router = APIRouter()


@router.post("/reread")
async def reread(visitor: SignedIn, request: Request, tenant: str, name: str = "") -> Response:
    visitor.admit(tenant, changing=True)
    async with read_upload(request, visitor.worker.limits) as form:
        check_origin(request, form, visitor.csrf)
        offered = await offered_file(form, visitor.worker.limits)
        confirm, dry_run = str(form.get("confirm", "")), "keep" not in form

    def report() -> Response:
        readings = list(reread_documents(visitor, tenant, name, offered, confirm, dry_run=dry_run))
        pending = [reading for reading in readings if reading.is_pending]
        # Those of a whole library would swamp the page. Each version's own page offers them.
        shown = pending if name else []
        return visitor.page(
            "reread",
            422 if any(reading.status == "refused" for reading in readings) else 200,
            tenant=tenant,
            name=name,
            readings=sorted(readings, key=lambda reading: reading.status in _NOTHING_TO_DO),
            pending=pending,
            compared=[(each, changes_between(each.before, each.after)) for each in shown],
            is_another_file=bool(confirm and pending),
        )

    return await visitor.run(tenant, report)
