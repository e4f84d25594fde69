"""Tries a text or a call against a tenant's policy. No model is asked, and nothing is recorded."""

from fastapi import APIRouter, Response

from handrail.errors import HandrailError, suggestion
from handrail.gate.events import Call
from handrail.gate.trial import context_for, explain, read_answer, try_answer
from handrail.ingest.metadata import read_date
from handrail.jobs import run_job
from handrail.server.admin import TheService, admit
from handrail.server.console.marking import differences
from handrail.server.console.pages import page
from handrail.server.console.session import Posted, SignedIn
from handrail.server.service import Service
from handrail_validators.conversation import Turn

_BLANK = dict.fromkeys(["tenant", "profile", "role", "as_of", "question", "answer"], "")

router = APIRouter()


@router.get("/playground")
def playground(visitor: SignedIn, tenant: str = "") -> Response:
    return page("playground", visitor=visitor, form=_BLANK | {"tenant": visitor.tenant(tenant)})


@router.post("/playground")
def try_it(service: TheService, visitor: SignedIn, posted: Posted) -> Response:
    form = _BLANK | posted
    admit(service, visitor.admin, form["tenant"])
    try:
        return page("playground", visitor=visitor, form=form, result=_tried(service, form))
    except HandrailError as error:
        return page("playground", 400, visitor=visitor, form=form, mistake=str(error))


def _tried(service: Service, form: dict[str, str]) -> dict[str, object]:
    profiles = service.tenants[form["tenant"]].profiles
    if (name := form["profile"].strip() or None) not in profiles:
        raise HandrailError(f"There is no such profile. {suggestion(name, filter(None, profiles))}")
    scope = service.libraries.of(form["tenant"]).scope(
        read_date(form["as_of"]) if form["as_of"] else None
    )
    events, profile = read_answer(form["answer"]), profiles[name]
    context = context_for(form["question"], events, scope, form["role"].strip() or None)
    trial = try_answer(profile, context, events, run_job)
    calls = [event.call for event in events if isinstance(event, Call)]
    said, got = (
        Turn("assistant", "" if calls else form["answer"], calls),
        trial.receipt.delivered[0][0],
    )
    return {
        "receipt": trial.receipt.to_json(),
        "round": (said, got, *differences(said.text, got.text)),
        "effects": explain(profile, context, events),
    }
