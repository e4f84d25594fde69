"""The way of a request to a model, from top to bottom."""

from handrail.codec import Json
from handrail.dialects.dialect import Request
from handrail.gate.answer import Terms
from handrail.gate.gate import Entry, Gate, enter
from handrail.server.proxy.admission import admit, context_of
from handrail.server.proxy.afterwards import judge_afterwards
from handrail.server.proxy.history import History
from handrail.server.proxy.offload import ENCODING, PARSING
from handrail.server.proxy.owned_ids import OwnedIds
from handrail.server.proxy.providers import Provider, first_to_answer
from handrail.server.proxy.rounds import Rounds
from handrail.server.proxy.visit import Visit


async def exchange(visit: Visit, body: Json) -> None:
    """The key is known and the body parsed. Whatever this raises, the visit records and refuses."""
    worker, lineup, receipt, summary = visit.worker, visit.lineup, visit.receipt, visit.summary

    # Read the request, and refuse what this key may not ask for.
    request, upstreams = await admit(visit, body)
    context, summary.library = await context_of(visit, request)
    summary.conversation = context.conversation
    history = None
    if lineup.may_amend:
        history = await visit.by_request_size(History, visit, request, context)
        context = await history.recall()
    summary.conversation = context.conversation

    # The guards read it. They may refuse it, add to it or take from it.
    entry = await visit.drive(enter(lineup, context, receipt), summary.size * PARSING)
    extras = await visit.by_request_size(_change, request, entry, history)
    terms = _terms(visit, request)

    # The reply flows through the gate. A streaming client gets its text as that is released.
    async def first_round(provider: Provider) -> Rounds:
        rounds = Rounds(visit, provider, request, extras, Gate(entry, terms))
        await rounds.play()
        return rounds

    rounds = await first_to_answer(visit, upstreams, first_round)
    while rounds.must_ask_again:
        await rounds.play()
    visit.client.stop_keepalives()
    receipt.remarks.update(_tools_left_out(visit, request, rounds.provider))

    # What is left holds the tool calls and the receipt. It goes out only once it is on record.
    relay = rounds.relay
    ending = await visit.work.run(relay.size * ENCODING, lambda: relay.finish(receipt.to_json()))
    writes = await OwnedIds(visit, upstreams).saving(relay.issued, request.body)
    if history:
        writes += await visit.by_request_size(history.saving, relay)
    if kept := relay.delivery:
        responses = worker.responses(visit.caller.tenant, summary.end_user)
        writes.append(responses.saving(kept.id, kept.parent, kept.asked, kept.answered))
    await visit.complete(writes)
    if request.streamed:
        await visit.client.end_stream(ending)
    else:
        await visit.client.respond(200, ending, {"x-handrail-verdict": receipt.verdict})

    # A guard that only observes consults its judge now, with nobody waiting.
    if receipt.postponed:
        await judge_afterwards(visit)


def _change(request: Request, entry: Entry, history: History | None) -> Json:
    """Returns the further fields that a provider is sent unless it rejects them."""
    request.narrow(entry.changes)
    conversation = entry.context.conversation
    extras = request.offer([offer.run.tool(conversation) for offer in entry.lineup.tools])
    if history:
        history.amend(entry.changes)
    request.redact(entry.changes)
    if request.constraint and not request.structured:
        extras |= request.constrain(request.constraint)
    return request.prepare() | extras


def _tools_left_out(visit: Visit, request: Request, provider: Provider) -> dict[str, str]:
    """For the receipt: why the model did not get the tools that the guards offer."""
    remarks = [offer.remark or offer.name for offer in visit.lineup.tools]
    if not request.offered:
        return dict.fromkeys(remarks, "not_offered")
    if "tools" in provider.rejected:
        return dict.fromkeys(remarks, "rejected")
    return {}


def _terms(visit: Visit, request: Request) -> Terms:
    own_tools = dict(zip(request.offered, visit.lineup.tools, strict=False))
    structured = request.structured or bool(request.constraint)
    return Terms(
        request.streamed,
        structured,
        visit.worker.limits.rounds,
        own_tools,
        postpones=True,
        recorded=True,
    )
