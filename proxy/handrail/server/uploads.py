"""Adds the documents of a multipart form."""

import asyncio
from contextlib import AbstractAsyncContextManager

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request

from handrail.errors import Refusal
from handrail.files import decode
from handrail.ingest.importing import Import, Outcome
from handrail.ingest.metadata import FIELDS, read_manifest
from handrail.policy.config import Limits
from handrail.server.bodies import bounded
from handrail.server.service import Service

_FILES_AT_THE_LIMIT = 4


def read_upload(request: Request, limits: Limits) -> AbstractAsyncContextManager[FormData]:
    return bounded(request, _FILES_AT_THE_LIMIT * limits.document_size + 2**20).form()


async def add_documents(
    service: Service, tenant: str, by: str, form: FormData, *, dry_run: bool = False
) -> list[Outcome]:
    limit, sheet = service.limits.document_size, form.get("manifest")
    flags = {name: value for name in FIELDS if isinstance(value := form.get(name), str) and value}
    listed = await sheet.read(limit) if isinstance(sheet, UploadFile) else b""
    manifest = read_manifest(decode(listed)) if listed else {}
    job = Import(service.documents, tenant, by, limit, flags, manifest, dry_run)
    outcomes = [
        await asyncio.to_thread(job.add, file.filename, await file.read(limit + 1))
        for file in form.getlist("files")
        if isinstance(file, UploadFile) and file.filename
    ]
    if not outcomes:
        raise Refusal(400, "no_files", "Send the documents as `files` in a multipart form.")
    return outcomes
