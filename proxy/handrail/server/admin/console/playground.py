"""Tries a text or a call against a tenant's policy. Only a judge is asked, and nothing is kept."""

import asyncio
from contextlib import suppress
from functools import partial

from fastapi import APIRouter, Response

from handrail.errors import HandrailError
from handrail.gate.clock import Clock
from handrail.gate.inquiry import Inquiry
from handrail.moments import read_date
from handrail.offline.driver import Driver
from handrail.offline.pasted import try_pasted
from handrail.server.admin.access import TheWorker
from handrail.server.admin.console.pages import page
from handrail.server.admin.console.session import Posted, SignedIn
from handrail.server.worker import Worker
from handrail_validators.documents.marking import differences

_BLANK = dict.fromkeys(["tenant", "profile", "role", "key", "as_of", "question", "answer"], "")
_TURNS = 3
"""A try is timed whole, and gets the time of so many guards."""

router = APIRouter()


@router.get("/playground")
def playground(visitor: SignedIn, tenant: str = "") -> Response:
    return page("playground", visitor=visitor, form=_BLANK | {"tenant": visitor.tenant(tenant)})


@router.post("/playground")
async def try_it(worker: TheWorker, visitor: SignedIn, posted: Posted) -> Response:
    form = _BLANK | posted
    visitor.admit(form["tenant"])
    loop = asyncio.get_running_loop()

    def ask(inquiry: Inquiry) -> str:
        return asyncio.run_coroutine_threadsafe(worker.consultant.ask(inquiry, {}), loop).result()

    clock = Clock(_TURNS * worker.limits.guard_seconds)
    trying = partial(clock.run, "try", _tried, worker, form, Driver(worker.offload.processes, ask))
    mistake = f"The guards took over {_TURNS} times `limits.guard_seconds`, and were stopped."
    try:
        with suppress(TimeoutError):
            result = await worker.offload.in_lane(form["tenant"], "playground", trying, clock=clock)
            if not clock.overdue:  # Or it would blame whichever guards were running by then.
                return page("playground", visitor=visitor, form=form, result=result)
    except HandrailError as error:
        mistake = str(error)
    return page("playground", 400, visitor=visitor, form=form, mistake=mistake)


def _tried(worker: Worker, form: dict[str, str], driver: Driver) -> dict[str, object]:
    profile = worker.tenants[form["tenant"]].profile(form["profile"].strip() or None)
    as_of = read_date(form["as_of"]) if form["as_of"] else None
    scope, role = worker.libraries.of(form["tenant"]).scope(as_of), form["role"].strip() or None
    trial, effects = try_pasted(
        profile, form["question"], form["answer"], scope, role, driver, form["key"].strip() or None
    )
    said, got = trial.said, trial.got
    return {
        "receipt": trial.receipt.to_json(),
        "round": (said, got, *differences(said.text, got.text)),
        "effects": effects,
        "account": trial.account,
        "is_json_text": trial.read_as == "text" and form["answer"].lstrip().startswith(("{", "[{")),
    }
