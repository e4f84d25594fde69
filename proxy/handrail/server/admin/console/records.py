"""The list of records, one record, and the policy behind it."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Annotated

import yaml
from fastapi import APIRouter, Depends, Query, Response

from handrail.errors import not_found
from handrail.server.admin.api import export_records
from handrail.server.admin.console.session import SignedIn
from handrail.server.admin.search import Filters, matching
from handrail.server.worker import Worker
from handrail.store.exporting import Format
from handrail.store.record import Record
from handrail.store.transcript import read_turn
from handrail.verdicts import VERDICTS
from handrail_validators.documents.document import Document
from handrail_validators.documents.marking import differences
from handrail_validators.documents.references import addresses

_PAGE = 40
_MOST_PASSAGES = 12

router = APIRouter()


@router.get("/records")
def records(visitor: SignedIn, filters: Annotated[Filters, Depends()]) -> Response:
    found = list(islice(matching(visitor, filters), _PAGE + 1))
    return visitor.page(
        "records",
        records=found[:_PAGE],
        has_more=bool(found[_PAGE:]),
        filters={name: value for name, value in asdict(filters).items() if name != "before"},
        verdicts=VERDICTS,
    )


@router.get("/export")
def export(
    visitor: SignedIn,
    filters: Annotated[Filters, Depends()],
    form: Annotated[Format, Query(alias="format")] = "csv",
) -> Response:
    return export_records(visitor, filters, form)


@router.get("/records/{record_id}")
def record(visitor: SignedIn, record_id: str) -> Response:
    found = visitor.record(record_id)
    if "receipt" not in found.entry:
        return visitor.page("event", record=found)
    text = found.entry["text"] or {"turns": [], "said": [], "delivered": []}
    rounds = [
        (read_turn(said), read_turn(got), *differences(said["text"], got["text"]))
        for choices in zip(text["said"], text["delivered"], strict=True)
        for said, got in zip(*choices, strict=True)
    ]
    turns = [turn for turn in map(read_turn, text["turns"]) if turn.text or turn.calls]
    return visitor.page(
        "record",
        record=found,
        turns=turns,
        question=next((turn.text for turn in reversed(turns) if turn.role == "user"), ""),
        rounds=rounds,
        findings=list(zip(found.findings, found.entry["details"], strict=True)),
        passages=list(islice(_passages(visitor.worker, found), _MOST_PASSAGES)),
    )


@router.get("/policies/{tenant}/{digest}")
def policy(visitor: SignedIn, tenant: str, digest: str) -> Response:
    settings = visitor.admin.covers(tenant) and visitor.worker.policies.get(digest, tenant)
    if not settings:
        raise not_found("policy", "There is no such policy.")
    written = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
    return visitor.page("policy", tenant=tenant, digest=digest, written=written)


def _passages(worker: Worker, record: Record) -> Iterator[tuple[Document, str, str, bool]]:
    """Each section that was involved, its heading and text, and whether it was out of force."""
    places: dict[tuple[str, str, str | None], bool] = {}
    for details in record.entry["details"]:
        for address, _, _ in addresses(details.get("passage", "")):
            places[address.id, address.version, address.label] = True
    for source in record.entry["receipt"]["sources"]:
        places.setdefault((source["id"], source["version"], source["section"]), False)
    documents = _as_judged(worker, record, {(name, version) for name, version, _ in places})
    for (name, version, label), out_of_force in places.items():
        document = documents.get((name, version))
        if document and (found := _text_under(document, label)):
            yield document, *found, out_of_force


def _text_under(document: Document, label: str | None) -> tuple[str, str] | None:
    if label is None:
        opening = document.sections[0].text.strip()
        return ("", opening) if opening else None
    part = document.outline.find(label)
    if part is None:
        return None
    heading = f"§{label} {part.heading}" if part.keys else f"§{label}"
    return heading.strip(), " ".join(paragraph.text for paragraph in part.paragraphs)


def _as_judged(
    worker: Worker, record: Record, wanted: set[tuple[str, str]]
) -> dict[tuple[str, str], Document]:
    """By id and version, with the text that they had then, whatever has been reread since."""
    tenant, view = record.tenant, record.entry.get("library")
    if not view:
        return {}
    documents = {}
    for name in {name for name, _ in wanted}:
        for stored in worker.documents.load(tenant, name):
            if (name, stored.version) in wanted:
                then = worker.documents.as_read_at(tenant, stored, view["revision"])
                documents[name, stored.version] = then
    for loaded in worker.libraries.of(tenant).documents:  # These are outlined already.
        key = loaded.id, loaded.version
        if key in documents and documents[key].text == loaded.text:
            documents[key] = loaded
    return documents
