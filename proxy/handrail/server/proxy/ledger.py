"""Keeps an entry with each reply, and finds the latest for the conversation's next request."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from handrail.codec import Json
from handrail.dialects.amendment import Amendment, Exchange
from handrail.dialects.dialect import Request
from handrail.server.proxy.seals import Reply, Seals
from handrail.server.proxy.visit import Visit
from handrail.store.database import Write
from handrail.store.responses import ResponseStore
from handrail_validators.lazy import cached_property

_LATEST = 16
"""Of so many replies one has to be known. A client may add some of its own, or split a batch."""
_CACHE_LIFETIME = timedelta(days=1)


@dataclass
class Entry:
    """All that a conversation's next request needs. Exchanges are numbered from 0."""

    amendments: dict[int, Amendment] = field(default_factory=dict)
    unthought: set[int] = field(default_factory=set)
    """The exchanges whose thinking is dropped."""
    known: int = 0
    """How many exchanges, from the first, it accounted for when it was found."""
    setting: str = ""
    """A digest of what else was changed: the tools, and text that was taken out."""


class Ledger:
    def __init__(
        self,
        visit: Visit,
        request: Request,
        exchanges: Sequence[Exchange],
        replies: Sequence[Reply],
    ) -> None:
        self._visit, self._replies = visit, replies
        owner = visit.dialect.name, visit.caller.key.label, request.end_user
        self._seals = Seals(owner, request.preamble, exchanges, replies)

    @cached_property
    def _store(self) -> ResponseStore:
        return self._visit.worker.responses(self._visit.caller.tenant, self._visit.summary.end_user)

    def find(self) -> Entry:
        """With its exchanges numbered as in this request."""
        answered = [(n, reply) for n, reply in enumerate(self._replies) if reply.turns][-_LATEST:]
        seals = {number: self._seals.of(number, reply) for number, reply in answered}
        found = self._store.items([seal.name for seal in seals.values()])
        for number, seal in reversed(seals.items()):
            if stored := seal.open(found):
                return self._read(stored, number)
        return Entry(self._asides(answered) if self._visit.lineup.tools else {})

    def may_save(self, entry: Entry) -> bool:
        return self._is_needed(entry) or bool(self._visit.lineup.tools)

    def saving(self, entry: Entry) -> list[Write]:
        """Once for each choice."""
        receipt, now = self._visit.receipt, len(self._replies) - 1
        begun, is_needed = self._replies[now], self._is_needed(entry)
        current = entry.amendments.get(now) or Amendment()
        items: dict[str, Json] = {}
        for delivered in zip(*receipt.delivered, strict=False):
            reply = begun._replace(turns=[*begun.turns, *delivered])
            current.mark = reply.mark
            # Without an entry, even an empty one, such a reply could find another's aside.
            may_recur = self._visit.lineup.tools and reply.first_call and not reply.random_id
            if is_needed or may_recur:
                items |= self._seals.of(now, reply).close(_written(entry, now))
            if may_recur and (calls := current.aside()):
                items |= self._seals.of_aside(reply).close({"calls": calls})
        store = self._store
        if not (self._has_reasoned or any(a.rounds or a.beside for a in entry.amendments.values())):
            store = replace(store, lifetime=min(store.lifetime, _CACHE_LIFETIME))
        return [store.saving_items(items)] if items else []

    @property
    def _has_reasoned(self) -> bool:
        return "reasoning" in self._visit.receipt.unchecked

    def _is_needed(self, entry: Entry) -> bool:
        return bool(entry.amendments or entry.known or entry.unthought or self._has_reasoned)

    def _read(self, stored: Json, number: int) -> Entry:
        shift = number - stored["number"]  # A client may have dropped its oldest messages.
        amendments = {
            at + shift: Amendment(**fields)
            for at, fields in stored["amendments"]
            if at + shift >= 0 and self._replies[at + shift].mark == fields["mark"]
        }
        unthought = {at + shift for at in stored["unthought"] if at + shift >= 0}
        return Entry(amendments, unthought, number + 1, stored["setting"])

    def _asides(self, answered: list[tuple[int, Reply]]) -> dict[int, Amendment]:
        """An aside holds only a reply's calculations, and serves where no entry is found."""
        places = [
            (number, reply, self._seals.of_aside(reply), self._seals.name_in_format_1(reply, call))
            for number, reply in answered
            if (call := reply.first_call)
        ]
        found = self._store.items([name for *_, seal, old in places for name in (seal.name, old)])
        return {
            number: Amendment(reply.mark, beside=stored["calls"])
            for number, reply, seal, old in places
            if (stored := seal.open(found) or found.get(old))
        }


def _written(entry: Entry, number: int) -> Json:
    return {
        "amendments": [[at, vars(each)] for at, each in entry.amendments.items()],
        "unthought": sorted(entry.unthought),
        "number": number,
        "setting": entry.setting,
    }
