"""One stable history: what Handrail added to a conversation is put back in its later requests.

So the provider sees a prefix that only grows. Where that cannot be, the thinking that was bound to
the old prefix is dropped, and stays dropped.
"""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import chain

from handrail.codec import dumps
from handrail.dialects.amendment import Amendment, exchanges_of
from handrail.dialects.dialect import Request
from handrail.dialects.relay import Relay
from handrail.dialects.thinking import has_thinking
from handrail.gate.own_tools import turns_of
from handrail.server.proxy.ledger import Entry, Ledger
from handrail.server.proxy.seals import replies_in
from handrail.server.proxy.visit import Visit
from handrail.store.database import Write
from handrail_validators.conversation import Turn, strings_in
from handrail_validators.documents.references import addresses
from handrail_validators.findings import (
    Change,
    Instruction,
    OnlyTools,
    Redaction,
    Reminder,
    redactor,
)
from handrail_validators.guards import Context


class History:
    """Exchanges are numbered from 0. Call `recall`, `amend` and `saving`, in that order."""

    def __init__(self, visit: Visit, request: Request, context: Context) -> None:
        self._visit, self._request, self._context = visit, request, context
        self._messages, self._exchanges = request.messages, exchanges_of(request)
        self._replies = list(replies_in(context.conversation.turns))
        self._now = len(self._exchanges) - 1
        self._preamble = request.preamble
        self._ledger = Ledger(visit, request, self._exchanges, self._replies)
        self._entry = Entry()
        self._changes: Sequence[Change] = ()

    async def recall(self) -> Context:
        """For the guards, to whom earlier calculations are evidence, and added text is not."""
        if not self._exchanges[0].reply:
            return self._context
        await self._visit.work.in_store(self._recall)
        conversation = self._context.conversation
        if any(each.calculated or each.beside for each in self._entry.amendments.values()):
            conversation = replace(conversation, turns=self._with_calculations())
        return replace(self._context, conversation=conversation)

    def amend(self, changes: Sequence[Change]) -> None:
        """The request's tools are settled, and nothing is redacted yet."""
        self._changes, known = changes, self._entry.known
        if self._request.messages is not self._messages:  # Some of them brought tools.
            self._exchanges = exchanges_of(self._request)
        if known and self._entry.setting != self._setting(known):
            self._changed_from(0)
        if changes and known <= self._now:  # Otherwise the model is going on with its reply.
            self._add(changes)
        if self._entry.amendments or self._entry.unthought:
            self._put_back()

    def saving(self, relay: Relay) -> list[Write]:
        self._note(relay)
        if not self._ledger.may_save(self._entry):
            return []
        self._entry.setting = self._setting(self._now + 1)
        return self._ledger.saving(self._entry)

    def _put_back(self) -> None:
        request = self._request
        before = unamended = Amendment()
        request.set_messages([])
        for number, (asked, reply) in enumerate(self._exchanges):
            amendment = self._entry.amendments.get(number, unamended)
            request.messages += asked
            if before.beside and (call := self._replies[number - 1].first_call):
                request.put_back(before.beside, call)
            amendment.add_text(request)
            thinks = number not in self._entry.unthought
            request.messages += amendment.reply(request, reply, with_thinking=thinks)
            before = amendment

    def _recall(self) -> None:
        self._entry = self._ledger.find()
        self._let_go()

    def _let_go(self) -> None:
        """Of passages and lessons that this request may not have, and of the oldest past the bound.

        Half the bound is freed at once, since each cut costs the provider's cache.
        """
        scope = self._context.scope
        lessons = {lesson.id for lesson in self._context.lessons}
        for number, amendment in list(self._entry.amendments.items()):
            is_in_force = scope.has_in_force(amendment.documents.items())
            if not (is_in_force and lessons.issuperset(amendment.lessons)):
                self._forget(number)
            elif amendment.rounds and self._client_drops_thinking_of(number):
                self._entry.unthought.update(range(number + 1))
        sizes = {number: len(dumps(vars(each))) for number, each in self._entry.amendments.items()}
        size, bound = sum(sizes.values()), self._visit.worker.limits.history_size
        if size > bound:
            for number in sorted(sizes):
                if size > bound // 2 and number < self._entry.known - 1:
                    size -= sizes[number]
                    self._forget(number)

    def _client_drops_thinking_of(self, number: int) -> bool:
        """And keeps a later reply's. Putting ours back would then leave a gap."""
        own, *later = (exchange.reply for exchange in self._exchanges[number:])
        return not has_thinking(own) and any(map(has_thinking, later))

    def _forget(self, number: int) -> None:
        del self._entry.amendments[number]
        self._changed_from(number)

    def _changed_from(self, number: int) -> None:
        """A reply that the model is to go on with keeps its thinking."""
        self._entry.unthought.update(range(number, self._now))

    def _add(self, changes: Sequence[Change]) -> None:
        redact = redactor([change for change in changes if isinstance(change, Redaction)])
        instructions = [redact(c.text) for c in changes if isinstance(c, Instruction)]
        reminders = [redact(c.text) for c in changes if isinstance(c, Reminder)]
        reminders = [f"<handrail>\n{text}\n</handrail>" for text in reminders]
        if instructions or reminders:  # The like was probably added where no entry tells of it.
            self._changed_from(self._entry.known)
        asked_at = self._replies[-1].asked_in
        if asked_at >= self._entry.known:
            self._amend_at(asked_at, instructions, [])
        else:  # The provider has seen the question, so what is new goes at the end.
            since = [each for at, each in self._entry.amendments.items() if at >= asked_at]
            given = {text for each in since for text in (*each.instructions, *each.reminders)}
            reminders[:0] = [text for text in instructions if text not in given]
        self._amend_at(self._now, [], reminders)

    def _amend_at(self, number: int, instructions: list[str], reminders: list[str]) -> None:
        if instructions or reminders:
            amendment = self._entry.amendments.setdefault(
                number, Amendment(self._replies[number].mark)
            )
            amendment.instructions += instructions
            amendment.reminders += reminders
            amendment.documents |= self._quoted_in([*instructions, *reminders])
            shown = self._visit.receipt.remarks.get("lessons", ())
            for lesson in self._context.lessons:
                if lesson.id in shown:
                    amendment.lessons.append(lesson.id)
                    amendment.documents.update(lesson.documents)
            last = self._exchanges[number].asked[-1:]
            amendment.in_parts = any(isinstance(each.get("content"), list) for each in last)

    def _note(self, relay: Relay) -> None:
        """The rounds that the client has not seen, in the present exchange's amendment."""
        request, noted = self._request, self._entry.amendments.get(self._now)
        if not (noted or request.rounds or relay.calculated or relay.beside):
            return
        current = self._entry.amendments[self._now] = noted or Amendment()
        if request.rounds or current.rounds:
            begun = current.reply(request, self._exchanges[-1].reply, with_thinking=True)
            current.rounds, current.last_round = [*begun, *request.rounds], relay.last_round()
            current.begun = len(self._exchanges[-1].reply)
            current.documents |= self._quoted_in(list(strings_in(request.rounds)))
        current.calculated += relay.calculated
        current.beside = relay.beside

    def _quoted_in(self, texts: list[str]) -> dict[str, str]:
        in_force = self._context.scope.in_force
        names = {address.id for text in texts for address, _, _ in addresses(text)}
        return {name: in_force[name].version for name in names if name in in_force}

    def _setting(self, exchanges: int) -> str:
        """As it bears on that many exchanges, from the first, up to the last one's reply."""
        changes = self._changes
        setting = [repr(change) for change in changes if isinstance(change, OnlyTools)]
        if redactions := [change for change in changes if isinstance(change, Redaction)]:
            sides = [side for exchange in self._exchanges[:exchanges] for side in exchange]
            text = "\n".join([self._preamble, *strings_in(sides[:-1])])
            setting += sorted({repr(each) for each in redactions if each.old in text})
        return sha256(dumps([*setting, *self._request.offered])).hexdigest()

    def _with_calculations(self) -> list[Turn]:
        turns = list(self._context.conversation.turns)
        for number, amendment in sorted(self._entry.amendments.items(), reverse=True):
            reply, sums = self._replies[number], [*amendment.calculated, *amendment.beside]
            if reply.turns:
                each = (turns_of({self._request.call_in(call): result}) for call, result in sums)
                turns[reply.start : reply.start] = chain(*each)
        return turns
