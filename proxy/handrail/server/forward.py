"""Routes that return no model output, such as embeddings, and so need no gate."""

from collections.abc import Callable
from dataclasses import dataclass

from handrail.codec import Json
from handrail.dialects.dialect import model_of
from handrail.dialects.wire import openai_error, tokens_reported
from handrail.errors import Refusal
from handrail.server.client import Client
from handrail.server.service import Service
from handrail.server.visit import Visit

_LARGEST_REPLY = 256 * 2**20  # 2,048 embeddings of 3,072 dimensions, as JSON, take about half.


@dataclass(frozen=True, slots=True)
class Route:
    name: str
    path: str
    api: str
    error: Callable[[Refusal], Json]


ROUTES = (Route("embeddings", "/embeddings", "openai", openai_error),)


class Forward(Visit):
    def __init__(self, service: Service, client: Client, route: Route) -> None:
        super().__init__(service, client, route.name, route.error)
        self._route = route

    async def serve(self, body: Json) -> None:
        upstream = self.route(model_of(body), self._route.api)
        async with self.ask(upstream, self._route.path, body) as incoming:
            reply = await incoming.read(_LARGEST_REPLY)
        self.summary.tokens = (tokens_reported(reply), 0)
        await self.record("completed")
        await self.client.respond(200, reply, self.headers)
