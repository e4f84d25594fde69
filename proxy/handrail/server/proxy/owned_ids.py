"""Which of the things kept under a shared provider key, such as files, are this tenant's."""

from collections.abc import Collection, Sequence
from hashlib import sha256

from handrail.codec import Json, dumps
from handrail.dialects.provider_ids import provider_ids
from handrail.errors import Refusal
from handrail.server.proxy.visit import Visit
from handrail.store.database import Write
from handrail.store.responses import ResponseStore
from handrail.upstreams.router import matches
from handrail.upstreams.upstream import Upstream

_ISSUED: Json = {"issued": True}
"""What is stored for an id. No item of a reply can equal it, since those have ids."""
_BATCH = 200


class OwnedIds:
    """Those that its policy lists, and those that the provider issued to it in a reply."""

    def __init__(self, visit: Visit, upstreams: Sequence[Upstream]) -> None:
        self._visit, self._upstreams = visit, upstreams
        self._listed = visit.caller.profile.provider_ids
        # litellm may ignore a tenant's own key, and sign in as the server.
        self._shared = not visit.credentials.provider_key or upstreams[0].settings.api == "litellm"

    @property
    def _store(self) -> ResponseStore:
        return self._visit.worker.responses(self._visit.caller.tenant)

    async def admit(self, body: Json) -> None:
        if self._shared and (unlisted := await self._visit.by_request_size(self._unlisted, body)):
            await self._visit.work.in_store(self._refuse_unless_issued, unlisted)

    async def saving(self, issued: Collection[str], body: Json) -> list[Write]:
        """A listed id that the reply only repeats is not kept, so that it ends with its listing.

        Nor is any that came on the tenant's own key, with which it may name whatever it likes.
        """
        if not (issued and self._shared):
            return []
        named = await self._visit.by_request_size(lambda: {v for _, v in provider_ids(body)})
        new = [value for value in issued if not (value in named and matches(value, self._listed))]
        keys = [_key(self._visit.summary.upstream, value) for value in new]
        return [self._store.saving_items(dict.fromkeys(keys, _ISSUED))] if keys else []

    def _unlisted(self, body: Json) -> list[tuple[str, str]]:
        return [
            pair for pair in dict.fromkeys(provider_ids(body)) if not matches(pair[1], self._listed)
        ]

    def _refuse_unless_issued(self, named: list[tuple[str, str]]) -> None:
        for start in range(0, len(named), _BATCH):
            batch = named[start : start + _BATCH]
            keys = {value: [_key(u.name, value) for u in self._upstreams] for _, value in batch}
            found = self._store.items([key for each in keys.values() for key in each])
            for field, value in batch:
                if _ISSUED not in map(found.get, keys[value]):
                    raise Refusal(
                        403,
                        "provider_id_not_allowed",
                        f"`{field}` names `{value[:80]}`, which is kept under a shared provider "
                        "key, and came in no recent reply to this tenant. "
                        "To allow it, list it under `provider_ids` in the tenant's policy.",
                    )


def _key(upstream: str | None, value: str) -> str:
    return f"issued_{sha256(dumps([upstream, value])).hexdigest()}"
