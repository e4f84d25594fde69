"""Adds or rereads the documents of a multipart form, for the admin API and the console alike."""

import asyncio
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request

from handrail.errors import HandrailError, Refusal
from handrail.files import decode
from handrail.ingest.importing import Directions, Import, Outcome, read_original
from handrail.ingest.manifest import Manifest
from handrail.ingest.metadata import FIELDS
from handrail.ingest.rereading import Reading, Rereader
from handrail.policy.config import Limits
from handrail.server.admin.access import Access
from handrail.server.proxy.body import bounded
from handrail.store.originals import Original

_FILES_AT_THE_LIMIT = 4
_DIRECTIONS = Directions(
    field="the form",
    correct="a correction of the version",
    reread="rereading it",
    reread_file="rereading it from this file",
)


def read_upload(request: Request, limits: Limits) -> AbstractAsyncContextManager[FormData]:
    return bounded(request, _FILES_AT_THE_LIMIT * limits.document_size + 2**20).form()


async def add_documents(
    access: Access, tenant: str, form: FormData, *, dry_run: bool = False
) -> list[Outcome]:
    """There is one outcome for each file, and the first carries the manifest's warnings too."""
    limit, sheet = access.worker.limits.document_size, form.get("manifest")
    flags = {name: value for name in FIELDS if isinstance(value := form.get(name), str) and value}
    listed = await sheet.read(limit) if isinstance(sheet, UploadFile) else b""
    manifest = _read_manifest(listed) if listed else None
    store = await asyncio.to_thread(access.documents, tenant, changing=True)
    by = access.admin.name
    job = Import(store, tenant, by, limit, flags, manifest, dry_run, _DIRECTIONS)
    outcomes = [
        await access.run(tenant, job.add, file.filename, await file.read(limit + 1))
        for file in form.getlist("files")
        if isinstance(file, UploadFile) and file.filename
    ]
    if not outcomes:
        raise Refusal(400, "no_files", "Send the documents as `files` in a multipart form.")
    if manifest:
        warnings = _warnings_of(manifest, [outcome.file for outcome in outcomes])
        outcomes[0] = replace(outcomes[0], warnings=(*warnings, *outcomes[0].warnings))
    return outcomes


async def offered_file(form: FormData, limits: Limits) -> Original | None:
    file = form.get("file")
    if not (isinstance(file, UploadFile) and file.filename):
        return None
    content = await file.read(limits.document_size + 1)
    try:
        return read_original(file.filename, content, limits.document_size)
    except HandrailError as error:
        raise Refusal(413, "request_too_large", f"{file.filename}: {error}") from None


def reread_documents(
    access: Access, tenant: str, name: str, offered: Original | None, confirm: str, *, dry_run: bool
) -> Iterator[Reading]:
    """No name means all. An offered file is kept only if `confirm` is its SHA-256."""
    if offered and "@" not in name:
        raise Refusal(400, "invalid_request", "A file is of one version. Name it as `id@version`.")
    store = access.documents(tenant, changing=True)
    rereader = Rereader(store, tenant, access.admin.name)
    confirmed = offered is not None and confirm.lower() == offered.fingerprint.sha256
    versions = store.named(tenant, name) if name else store.load(tenant)
    for version in versions:
        reading = rereader.read(version, offered)
        if dry_run or (reading.status == "unconfirmed" and not confirmed):
            yield reading
        else:
            yield rereader.keep(reading)


def _read_manifest(content: bytes) -> Manifest:
    try:
        return Manifest(decode(content))
    except HandrailError as error:
        raise HandrailError(f"In the manifest, {error}") from None


def _warnings_of(manifest: Manifest, names: list[str]) -> list[str]:
    unmatched = [
        f"line {row.line} names {row.file}, which is not among the files."
        for row in manifest.unmatched(names)
    ]
    return [f"In the manifest, {warning}" for warning in [*manifest.warnings, *unmatched]]
