"""Calls to Handrail's own tools, which the client never saw, kept for its next request."""

import asyncio
from collections.abc import Iterator
from hashlib import sha256

from handrail.codec import Json, dumps
from handrail.dialects.dialect import Aside, Request
from handrail.store.database import Write
from handrail.store.responses import ResponseStore
from handrail_validators.conversation import Conversation, ToolCall

_MOST_CALLS = 500


class HiddenCalls:
    def __init__(self, store: ResponseStore, api: str, key_label: str) -> None:
        self._store, self._owner = store, [api, key_label]

    def saving(self, aside: Aside, conversation: Conversation) -> Write:
        stored: Json = {"calls": aside.calls}
        return self._store.saving_items({self._key(aside.beside, conversation.question): stored})

    async def put_back(self, request: Request, conversation: Conversation) -> bool:
        """Say whether the request has changed."""
        has_calls = any(turn.calls for turn in conversation.turns)
        return has_calls and await asyncio.to_thread(self._put_back, request, conversation)

    def _put_back(self, request: Request, conversation: Conversation) -> bool:
        wanted = dict(list(self._calls_in(conversation))[-_MOST_CALLS:])
        found = self._store.items(wanted)
        for key, stored in found.items():
            request.put_back(Aside(wanted[key], stored["calls"]))
        return bool(found)

    def _calls_in(self, conversation: Conversation) -> Iterator[tuple[str, ToolCall]]:
        question = ""
        for turn in conversation.turns:
            question = turn.text if turn.role == "user" else question
            yield from ((self._key(call, question), call) for call in turn.calls)

    def _key(self, call: ToolCall, question: str) -> str:
        """Some providers number calls from zero in every reply, so an id alone is not enough."""
        return f"aside_{sha256(dumps([*self._owner, call.id, call.name, question])).hexdigest()}"
