"""All the checks of one policy, in order, sorted by what they read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TypeVar

from handrail.errors import HandrailError
from handrail.guards.checks import ACTIONS, WITHHOLDING, Check, Offer, OnRequest, OnText, OnTurn
from handrail.guards.guard import Guard, Location, Needs, Part

P = TypeVar("P", bound=Part)


class CannotSetUp(HandrailError):
    def __init__(self, where: Location, problem: HandrailError) -> None:
        super().__init__(str(problem))
        self.where = where


@dataclass(frozen=True, eq=False)
class Lineup:
    parts: Sequence[Part] = ()
    answer_tools: Sequence[str] = ()
    observes: bool = False
    """The tenant's mode is `observe`."""

    @cached_property
    def request(self) -> list[OnRequest]:
        return self._all(OnRequest)

    @cached_property
    def text(self) -> list[OnText]:
        return self._all(OnText)

    @cached_property
    def turn(self) -> list[OnTurn]:
        """Those that may rewrite a call come first, so that the others judge what goes out."""
        return sorted(self._all(OnTurn), key=lambda check: not check.actions - ACTIONS)

    @cached_property
    def tools(self) -> list[Offer]:
        """A guard that only observes changes nothing, so it offers none."""
        return [offer for offer in self._all(Offer) if offer.enforced]

    @cached_property
    def checks(self) -> list[Check[object]]:
        return [*self.request, *self.text, *self.turn, *self.tools]

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(check.name for check in self.checks))

    @cached_property
    def needs(self) -> Needs:
        """Of all the guards. Where two ask for the same thing, the first decides."""
        merged = Needs()
        for needs in reversed(self._all(Needs)):
            asked = {f.name: getattr(needs, f.name) for f in fields(Needs)}
            merged = replace(merged, **{name: value for name, value in asked.items() if value})
        return merged

    @cached_property
    def enforces(self) -> bool:
        return any(check.enforced for check in self.checks)

    @cached_property
    def enforces_text(self) -> bool:
        return any(check.enforced for check in self.text)

    @cached_property
    def holds_whole_answer(self) -> bool:
        return any(
            check.actions & WITHHOLDING or (check.whole and check.enforced) for check in self.text
        )

    @cached_property
    def may_ask_again(self) -> bool:
        return bool(self.tools) or any("redirect" in check.actions for check in self.checks)

    def _all(self, kind: type[P]) -> list[P]:
        return [part for part in self.parts if isinstance(part, kind)]


def parts_of(guards: Iterable[tuple[Location, Guard]]) -> Iterator[Part]:
    """Each guard comes with its place in the policy, whose key names its checks."""
    placed = list(guards)
    others = [guard for _, guard in placed]
    for where, guard in placed:
        try:
            for part in guard.set_up(others):
                yield part if isinstance(part, Needs) else _as_set(part, str(where[0]), guard)
        except HandrailError as problem:
            raise CannotSetUp(where, problem) from None


def _as_set(check: Check[object], key: str, guard: Guard) -> Check[object]:
    enforced, fails_open = guard.mode == "enforce", guard.on_error == "pass"
    return replace(check, name=check.name or key, enforced=enforced, fails_open=fails_open)
