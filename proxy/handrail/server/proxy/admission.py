"""Reads a request, and refuses what the gate would come too late to stop."""

from collections.abc import Iterable, Sequence

from handrail.codec import Json
from handrail.dialects.dialect import Request
from handrail.dialects.plugins import plugin_tools
from handrail.errors import Refusal
from handrail.policy.model import Profile
from handrail.server.proxy.owned_ids import OwnedIds
from handrail.server.proxy.visit import Visit
from handrail.upstreams.router import matches
from handrail.upstreams.upstream import Upstream
from handrail_validators.conversation import Conversation
from handrail_validators.guards import Context, Lesson


async def admit(visit: Visit, body: Json) -> tuple[Request, Sequence[Upstream]]:
    """The request, made to stand on its own, and the upstreams to try in order."""
    profile = visit.caller.profile
    request = await visit.by_request_size(visit.dialect.request, body)
    visit.summary.user = request.end_user
    upstreams = route(visit, request.model)
    _admit_models(request.models, profile)
    await OwnedIds(visit, upstreams).admit(body)
    if request.refers_back:
        await visit.work.in_store(request.recall, visit.worker.responses(visit.caller.tenant))
    allowed: Sequence[str] | None = profile.provider_tools
    if allowed is None:
        allowed = visit.lineup.needs.provider_tools or ["*"]
    else:
        await visit.by_request_size(_admit_tools, plugin_tools(request), allowed)
    await visit.by_request_size(_admit_tools, request.provider_tools(), allowed)
    if request.wants_audio and visit.lineup.enforces_text:
        message = "Audio output cannot be checked, and this tenant checks text. Ask for text."
        raise Refusal(400, "audio_output", message)
    return request, upstreams


def route(visit: Visit, model: str) -> Sequence[Upstream]:
    """A tenant's own key is for one provider, and must not be shown to a fallback."""
    _admit_models([model], visit.caller.profile)
    upstreams = visit.worker.router.route(model, visit.dialect.api)
    return upstreams[:1] if visit.credentials.provider_key else upstreams


async def context_of(visit: Visit, request: Request) -> tuple[Context, Json | None]:
    if not (visit.lineup.checks or visit.summary.keeps_text):
        return await context_for(visit, Conversation())
    return await context_for(visit, await visit.by_request_size(request.conversation_with_sources))


async def context_for(visit: Visit, conversation: Conversation) -> tuple[Context, Json | None]:
    """What the guards may consult, and for the record which documents those were."""
    caller, worker = visit.caller, visit.worker
    scope, library = worker.libraries.scope(caller, visit.client.headers)
    if library and "withheld" in library and visit.lineup.needs.documents:
        visit.receipt.unchecked["withheld documents"] = None
    lessons: Sequence[Lesson] = ()
    if whose := visit.lineup.needs.lessons:
        owner = caller.key.label if whose == "own" else None
        lessons = await visit.work.in_store(worker.lessons.usable, caller.tenant, owner)
    key, memo = caller.key, visit.lineup.memo
    context = Context(
        conversation, scope, key.role, lessons, key=key.label, salt=caller.salt, memo=memo
    )
    return context, library


def _admit_models(models: Iterable[str], profile: Profile) -> None:
    for model in models:
        if not matches(model, profile.models):
            raise Refusal(403, "model_not_allowed", f"This key may not use the model `{model}`.")


def _admit_tools(kinds: Iterable[str], allowed: Sequence[str]) -> None:
    """`web_search` also allows a gateway's own, such as `openrouter:web_search`."""
    for kind in kinds:
        if not (matches(kind, allowed) or matches(kind.rpartition(":")[2], allowed)):
            raise Refusal(
                403,
                "provider_tool_not_allowed",
                f"The provider would run `{kind[:80]}` itself, where Handrail cannot withhold it. "
                f"The tenant's `provider_tools` are [{', '.join(allowed)}]; add it to allow it.",
            )
