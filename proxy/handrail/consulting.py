"""Puts the gate's inquiry to a model of a configured upstream."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import aclosing
from time import perf_counter

from handrail.dialects import inquiries
from handrail.dialects.extras import send_with
from handrail.errors import UpstreamFault
from handrail.gate.inquiry import Inquiry
from handrail.policy.config import Config, Limits
from handrail.upstreams.router import Router
from handrail.upstreams.upstream import Outgoing, Upstream


class Consultant:
    def __init__(self, router: Router, limits: Limits) -> None:
        self._router, self._limits = router, limits
        self._rejected: dict[tuple[str, str], set[str]] = {}
        """The optional fields that each upstream and model has turned out not to take."""

    async def ask(self, inquiry: Inquiry, own_keys: Mapping[str, str]) -> str:
        """`own_keys` are the tenant's, by the upstream that each is for."""
        started, cost = perf_counter(), inquiry.cost
        cost.model, cost.calls = inquiry.model, cost.calls + 1
        try:
            async with asyncio.timeout(self._limits.guard_seconds):
                *firsts, last = self._router.route(inquiry.model)
                for upstream in firsts:
                    try:
                        return await self._ask(upstream, inquiry, own_keys)
                    except UpstreamFault as fault:
                        if not fault.may_pass:
                            raise
                return await self._ask(last, inquiry, own_keys)
        except (UpstreamFault, TimeoutError) as error:
            cost.error = error.kind if isinstance(error, UpstreamFault) else "timeout"
            raise
        finally:
            cost.seconds += perf_counter() - started

    async def _ask(self, upstream: Upstream, inquiry: Inquiry, own_keys: Mapping[str, str]) -> str:
        written = inquiries.write(inquiry, upstream.settings.api)
        model = upstream.settings.aliases.get(inquiry.model) or inquiry.model
        body = written.request.body | {"model": model}

        async def send(extras: dict[str, object]) -> bytes:
            request = Outgoing(written.dialect.path, body | extras, key=own_keys.get(upstream.name))
            async with aclosing(await upstream.send(request)) as incoming:
                return await incoming.read(self._limits.held_size)

        rejected = set(self._rejected.get((upstream.name, model), ()))
        reply = await send_with(written.extras, rejected, send)
        self._rejected[upstream.name, model] = rejected
        text, tokens = inquiries.read(written, reply)
        inquiry.cost.input_tokens += tokens[0]
        inquiry.cost.output_tokens += tokens[1]
        return text


def ask_without_a_server(config: Config, model: str) -> Callable[[Inquiry], str]:
    """For commands. Raises HandrailError at once if the model cannot be reached from here."""
    router = Router(config)
    router.route(model)
    consultant = Consultant(router, config.settings.limits)

    async def ask(inquiry: Inquiry) -> str:
        async with router.connected():
            return await consultant.ask(inquiry, {})

    return lambda inquiry: asyncio.run(ask(inquiry))
