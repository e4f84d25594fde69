"""The models that a key can really use, in a shape that OpenAI's and Anthropic's SDKs both read."""

import asyncio
import re
from contextlib import aclosing

from handrail.codec import Json, loads
from handrail.dialects.wire import mapping, objects, string
from handrail.errors import UpstreamFault, unreadable
from handrail.policy.tenant import Caller
from handrail.upstreams.router import Router, matches
from handrail.upstreams.upstream import Outgoing, Upstream

_SECONDS = 2.5  # Claude Code waits three.
_LARGEST_LIST = 16 * 2**20
_UNDATED = {"object": "model", "type": "model", "created": 0, "created_at": "1970-01-01T00:00:00Z"}


async def list_models(router: Router, caller: Caller, own_key: str | None, api: str) -> list[Json]:
    """An upstream that fails is left out, unless all do."""
    upstreams = list(router.upstreams.values())
    # The tenant's own key is sent only where there is no doubt whose it is.
    alike = [upstream for upstream in upstreams if upstream.settings.api == api]
    replies = await asyncio.gather(
        *(_models_of(upstream, own_key if alike == [upstream] else None) for upstream in upstreams)
    )
    models = {}
    for upstream, listed in zip(upstreams, replies, strict=True):
        for model in (*_configured(upstream), *objects(listed)):
            name = string(model.get("id"))
            if router.serving(name) is upstream and matches(name, caller.profile.models):
                models[name] = _UNDATED | {"owned_by": upstream.name, "display_name": name} | model
    if not models and isinstance(replies[0], UpstreamFault):
        raise replies[0]
    return list(models.values())


def _configured(upstream: Upstream) -> list[Json]:
    exact = [name for name in upstream.settings.patterns if not re.search(r"[*?[]", name)]
    return [{"id": name} for name in (*upstream.settings.aliases, *exact)]


async def _models_of(upstream: Upstream, key: str | None) -> list[Json] | UpstreamFault:
    if upstream.settings.api == "litellm":
        return []
    query = "limit=1000" if upstream.settings.api == "anthropic" else ""
    request = Outgoing("/models", query=query, key=key)
    try:
        async with asyncio.timeout(_SECONDS), aclosing(await upstream.send(request)) as incoming:
            return objects(mapping(loads(await incoming.read(_LARGEST_LIST))).get("data"))
    except UpstreamFault as fault:
        return fault
    except TimeoutError:
        return upstream.timed_out("listing models")
    except ValueError:
        return unreadable("it is not valid JSON")
