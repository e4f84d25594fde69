"""The admin API's routes for a tenant's documents."""

from dataclasses import asdict
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response

from handrail.codec import Json
from handrail.errors import not_found
from handrail.ingest.metadata import FIELDS, corrections
from handrail.ingest.rereading import Reading
from handrail.moments import read_date
from handrail.server.admin.access import KeyHolder
from handrail.server.admin.uploads import add_documents, offered_file, read_upload, reread_documents
from handrail.server.errors import Reply
from handrail.server.state.scopes import describe, outline_of
from handrail.store.versions import versions_to_compare
from handrail_validators.documents.changes import changes_between
from handrail_validators.documents.library import Library

_TEXT = {"type": "string"}
_FILE = {"type": "string", "format": "binary"}
_UPLOAD = {"files": {"type": "array", "items": _FILE}, "manifest": _FILE}

_WAITS: dict[int | str, Json] = {202: {"description": "The change waits for a second person."}}

router = APIRouter(prefix="/tenants/{tenant}/documents", tags=["Documents"], responses=_WAITS)


def _form(fields: Json) -> Json:
    schema = {"type": "object", "properties": fields}
    return {"requestBody": {"content": {"multipart/form-data": {"schema": schema}}}}


@router.get("")
def list_documents(access: KeyHolder, tenant: str) -> Reply:
    """Every version, and whether it is in force today."""
    return Reply(describe(Library(access.documents(tenant).load(tenant)).scope()))


@router.post("", openapi_extra=_form(_UPLOAD | dict.fromkeys(FIELDS, _TEXT)))
async def upload_documents(
    access: KeyHolder, tenant: str, request: Request, dry_run: bool = False
) -> Reply:
    """Add versions. The status is 422 if any file is refused; the others are still added."""
    access.admit(tenant, changing=True)
    async with read_upload(request, access.worker.limits) as form:
        outcomes = await add_documents(access, tenant, form, dry_run=dry_run)
    return _summed_up(list(map(asdict, outcomes)))


@router.get("/{name}")
def show_document(access: KeyHolder, tenant: str, name: str) -> Reply:
    """The text and outline of `id@version` as it was read. A bare id means the one in force."""
    store = access.documents(tenant)
    document = store.version(tenant, name)
    original = store.originals.fingerprint(tenant, document)
    shown: Json = {"id": document.id, "version": document.version, "title": document.title}
    shown["original"] = asdict(original) if original else None
    return Reply(shown | {"outline": outline_of(document), "text": document.text})


@router.get("/{name}/original", responses={200: {"content": {"application/octet-stream": {}}}})
def download_original(access: KeyHolder, tenant: str, name: str) -> Response:
    """The file that `id@version` was read from, checked against its hash."""
    store = access.documents(tenant)
    document = store.version(tenant, name)
    original = store.originals.get(tenant, document)
    if original is None:
        raise not_found("original", f"No original of {document} was kept.")
    return attachment(original.name, original.content)


def attachment(name: str, content: bytes) -> Response:
    """Only ever saved: a browser that showed an HTML file would run its scripts as the console."""
    headers = {
        "content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "content-security-policy": "sandbox; default-src 'none'",
        "x-content-type-options": "nosniff",
        "cache-control": "no-store",
    }
    return Response(content, headers=headers, media_type="application/octet-stream")


@router.get("/{document_id}/diff")
def compare_versions(
    access: KeyHolder, tenant: str, document_id: str, old: str = "", new: str = ""
) -> Reply:
    """Every change from `old` to `new`, the weightiest first. By default, the last two versions."""
    versions = access.documents(tenant).named(tenant, document_id)
    before, after = versions_to_compare(versions, old, new)
    return Reply([asdict(change) for change in changes_between(before, after)])


@router.post("/reread")
def reread_all(access: KeyHolder, tenant: str, dry_run: bool = False) -> Reply:
    """Read every version again from its original. The status is 422 if any is refused."""
    access.admit(tenant, changing=True)
    rows = list(map(_as_json, reread_documents(access, tenant, "", None, "", dry_run=dry_run)))
    return _summed_up(rows)


@router.post("/{name}/reread", openapi_extra=_form({"file": _FILE}))
async def reread_document(
    access: KeyHolder,
    tenant: str,
    name: str,
    request: Request,
    dry_run: bool = False,
    confirm: str = "",
) -> Reply:
    """Read `id@version`, or every version of `id`, again.

    For a version with no original, send its `file`. The reply is 409 with the differences, until
    `confirm` is the file's SHA-256. The status is 422 if a version cannot be reread.
    """
    access.admit(tenant, changing=True)
    async with read_upload(request, access.worker.limits) as form:
        offered = await offered_file(form, access.worker.limits)
    readings = reread_documents(access, tenant, name, offered, confirm, dry_run=dry_run)
    rows = await access.run(tenant, lambda: list(map(_as_json, readings)))
    statuses = {row["status"] for row in rows}
    if statuses & {"refused", "no_original"}:
        return Reply(rows, 422)
    return Reply(rows, 409) if "unconfirmed" in statuses and not dry_run else _summed_up(rows)


@router.patch("/{name}", status_code=204)
def correct_document(
    access: KeyHolder,
    tenant: str,
    name: str,
    title: str | None = None,
    effective: str | None = None,
    collections: str | None = None,
) -> None:
    """Correct the title, date or collections of `id@version`."""
    store = access.documents(tenant, changing=True)
    store.correct(tenant, name, corrections(title, effective, collections), access.admin.name)


@router.post("/{document_id}/retire", status_code=204)
def retire_document(
    access: KeyHolder, tenant: str, document_id: str, day: Annotated[str, Query(alias="from")]
) -> None:
    """Take a document out of force `from` a day on."""
    store = access.documents(tenant, changing=True)
    store.retire(tenant, document_id, read_date(day), access.admin.name)


def _summed_up(rows: list[Json]) -> Reply:
    statuses = {row["status"] for row in rows}
    if "refused" in statuses:
        return Reply(rows, 422)
    return Reply(rows, 202 if "proposed" in statuses else 200)


def _as_json(reading: Reading) -> Json:
    row: Json = {
        "document": str(reading.before),
        "status": reading.status,
        "message": reading.message,
        "warnings": reading.warnings,
        "original": asdict(reading.original.fingerprint) if reading.original else None,
    }
    if reading.is_pending:
        row["changes"] = list(map(asdict, changes_between(reading.before, reading.after)))
    return row
