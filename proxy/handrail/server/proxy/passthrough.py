"""Routes that return no model output, such as embeddings, and so need no gate."""

from dataclasses import dataclass

from handrail.codec import Json
from handrail.dialects import CHAT, MESSAGES, RESPONSES
from handrail.dialects.dialect import Dialect, Request, model_of
from handrail.dialects.wire import tokens_reported
from handrail.gate.gate import enter
from handrail.guards.lineup import Lineup
from handrail.server.proxy.admission import admit, context_of, route
from handrail.server.proxy.providers import first_to_answer
from handrail.server.proxy.visit import Visit
from handrail.upstreams.upstream import Incoming

_LARGEST_REPLY = 256 * 2**20  # 2,048 embeddings of 3,072 dimensions, as JSON, take about half.


@dataclass(frozen=True, slots=True)
class Route:
    name: str
    path: str
    dialect: Dialect
    holds_conversation: bool = True


ROUTES = (
    Route("embeddings", "/embeddings", CHAT, holds_conversation=False),
    Route("count_tokens", "/messages/count_tokens", MESSAGES),
    Route("input_tokens", "/responses/input_tokens", RESPONSES),
    Route("compact", "/responses/compact", RESPONSES),
)


async def pass_through(way: Route, visit: Visit, body: Json) -> None:
    if way.holds_conversation:
        request, upstreams = await admit(visit, body)
        await _screen(visit, request)
    else:
        upstreams = route(visit, model_of(body))

    async def read(incoming: Incoming) -> tuple[bytes, dict[str, str]]:
        return await incoming.read(_LARGEST_REPLY), incoming.headers

    reply, headers = await first_to_answer(
        visit, upstreams, lambda provider: provider.ask(way.path, body, {}, read)
    )
    visit.summary.tokens = (tokens_reported(reply), 0)
    await visit.record("completed")
    await visit.client.respond(200, reply, headers | {"x-handrail-id": visit.receipt.id})


async def _screen(visit: Visit, request: Request) -> None:
    """What the provider may not see in a prompt, it may not see here. Nothing is added."""
    keeping_out = [check for check in visit.lineup.request if check.action != "flag"]
    if not keeping_out:
        return
    context, visit.summary.library = await context_of(visit, request)
    visit.summary.conversation = context.conversation
    entry = await visit.drive(enter(Lineup(keeping_out), context, visit.receipt))
    await visit.by_request_size(request.redact, entry.changes)
