"""The models that a key can really use."""

import asyncio

from handrail.codec import Json, loads
from handrail.dialects.wire import mapping, objects, string, unreadable
from handrail.errors import UpstreamFault
from handrail.policy.tenant import Caller
from handrail.upstreams.router import Router, matches
from handrail.upstreams.upstream import Outgoing, Upstream

_SECONDS = 2.5  # Claude Code waits three.
_LARGEST_LIST = 16 * 2**20


async def list_models(router: Router, caller: Caller) -> list[Json]:
    """An upstream that fails is left out, unless all do."""
    upstreams = router.upstreams
    replies = await asyncio.gather(*map(_models_of, upstreams))
    if isinstance(replies[0], UpstreamFault) and not any(isinstance(r, list) for r in replies):
        raise replies[0]
    return [
        {"object": "model", "created": 0, "owned_by": upstream.name} | model
        for upstream, models in zip(upstreams, replies, strict=True)
        for model in objects(models)
        if router.serving(name := string(model.get("id"))) is upstream
        and matches(name, caller.profile.models)
    ]


async def _models_of(upstream: Upstream) -> list[Json] | UpstreamFault:
    try:
        async with asyncio.timeout(_SECONDS), upstream.send(Outgoing("/models")) as incoming:
            return objects(mapping(loads(await incoming.read(_LARGEST_LIST))).get("data"))
    except UpstreamFault as fault:
        return fault
    except TimeoutError:
        return UpstreamFault("timeout", f"Upstream `{upstream.name}` timed out.", 504)
    except ValueError:
        return unreadable("it is not valid JSON")
