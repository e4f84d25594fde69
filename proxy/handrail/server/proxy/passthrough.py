"""Routes that return no model output, such as embeddings, and so need no gate."""

from dataclasses import dataclass

from handrail.codec import Json
from handrail.dialects import CHAT, MESSAGES, RESPONSES
from handrail.dialects.dialect import Dialect, Request, model_of
from handrail.dialects.wire import tokens_reported
from handrail.gate.gate import screen
from handrail.gate.guards import Guards
from handrail.server.proxy.connection import Client
from handrail.server.proxy.visit import Visit
from handrail.server.worker import Worker
from handrail_validators.findings import Redaction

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


class Forward(Visit):
    def __init__(self, worker: Worker, client: Client, route: Route) -> None:
        super().__init__(worker, client, route.name, route.dialect)
        self._route = route

    async def serve(self, body: Json) -> None:
        if self._route.holds_conversation:
            request, asking = await self.admit(body)
            await self._screen(request)
        else:
            asking = self.route(model_of(body))

        async def attempt() -> tuple[bytes, dict[str, str]]:
            async with asking.send(self._route.path, body, {}) as incoming:
                return await incoming.read(_LARGEST_REPLY), incoming.headers

        reply, headers = await asking.with_fallbacks(attempt)
        self.summary.tokens = (tokens_reported(reply), 0)
        await self.record("completed")
        await self.client.respond(200, reply, headers | self.headers)

    async def _screen(self, request: Request) -> None:
        """What the provider may not see in a prompt, it may not see here. Nothing is added."""
        if keeping := tuple(guard for guard in self.guards.request if guard.action != "flag"):
            screening = screen(Guards(keeping), await self.context(request), self.receipt)
            changes = await self.driver.drive(screening)
            await self.on_request(request.change, [c for c in changes if isinstance(c, Redaction)])
