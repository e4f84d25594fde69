"""The admin API's routes for a tenant's documents."""

import asyncio
from dataclasses import asdict
from functools import partial

from fastapi import APIRouter, Request, Response
from starlette.datastructures import UploadFile

from handrail.codec import Json
from handrail.errors import Refusal
from handrail.files import decode
from handrail.ingest.importing import Import
from handrail.ingest.metadata import FIELDS, read_date, read_manifest
from handrail.ingest.reading import corrections
from handrail.server.admin import admit_to_tenant
from handrail.server.libraries import describe
from handrail.server.service import Service
from handrail_validators.documents.library import Library


def document_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/admin/tenants/{tenant}/documents")

    admitted = partial(admit_to_tenant, service)

    @router.get("")
    def list_versions(tenant: str, request: Request) -> list[Json]:
        admitted(request, tenant)
        return describe(Library(service.documents.load(tenant)).scope())

    @router.post("")
    async def add(
        tenant: str, request: Request, response: Response, dry_run: bool = False
    ) -> list[Json]:
        by, limit = admitted(request, tenant), service.limits.document_size
        async with request.form() as form:
            flags = {
                name: value for name in FIELDS if isinstance(value := form.get(name), str) and value
            }
            sheet = form.get("manifest")
            manifest = (
                read_manifest(decode(await sheet.read(limit)))
                if isinstance(sheet, UploadFile)
                else {}
            )
            job = Import(service.documents, tenant, by, limit, flags, manifest, dry_run)
            outcomes = [
                await asyncio.to_thread(job.add, file.filename or "", await file.read(limit + 1))
                for file in form.getlist("files")
                if isinstance(file, UploadFile)
            ]
        if not outcomes:
            raise Refusal(400, "no_files", "Send the documents as `files` in a multipart form.")
        response.status_code = 422 if any(o.status == "refused" for o in outcomes) else 200
        return list(map(asdict, outcomes))

    @router.patch("/{name}", status_code=204)
    def correct(
        tenant: str,
        name: str,
        request: Request,
        title: str | None = None,
        effective: str | None = None,
        collections: str | None = None,
    ) -> None:
        by = admitted(request, tenant)
        service.documents.correct(tenant, name, corrections(title, effective, collections), by)

    @router.post("/{document_id}/retire", status_code=204)
    def retire(tenant: str, document_id: str, day: str, request: Request) -> None:
        by = admitted(request, tenant)
        service.documents.retire(tenant, document_id, read_date(day), by)

    return router
