"""Checks, each with what the policy does about its findings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from typing import Any, Generic, TypeVar

from handrail.gate.receipt import WITHHOLDING
from handrail.policy.guard_settings import GuardSettings
from handrail.policy.model import Profile
from handrail_validators.documents.library import Scope
from handrail_validators.guards import (
    AnswerGuard,
    CallGuard,
    Context,
    OwnTool,
    RequestGuard,
    TextGuard,
    TurnGuard,
)

Check = TypeVar("Check", covariant=True)


@dataclass(frozen=True, slots=True, eq=False)
class Guard(Generic[Check]):
    name: str
    check: Check
    action: str
    by_code: Mapping[str, str] = field(default_factory=dict)
    """The findings that get another action."""
    enforced: bool = True
    fails_open: bool = False
    tries: int | None = None
    """How often it may have the model asked again for one request, before it blocks instead."""
    holds: Callable[[Context], bool] | None = None
    """Of a turn guard: whether it may reject this request's text, which then has to wait."""
    quick: bool = False
    """Of a request guard: it may run on the event loop."""
    needs: Sequence[Callable[[Scope], object]] = ()
    """What it derives from the documents. That is made beforehand, off the event loop."""

    @property
    def actions(self) -> set[str]:
        """What it may really do."""
        return {self.action, *self.by_code.values()} if self.enforced else set()


def guard_for(profile: Profile, settings: GuardSettings) -> Callable[..., Guard[Any]]:
    """Makes guards with the mode that these settings give them."""
    return partial(
        Guard,
        enforced=(settings.mode or profile.mode) == "enforce",
        fails_open=(settings.on_error or profile.on_error) == "pass",
    )


@dataclass(frozen=True)
class Guards:
    request: tuple[Guard[RequestGuard], ...] = ()
    text: tuple[Guard[Callable[[Context], TextGuard]], ...] = ()
    whole: tuple[Guard[AnswerGuard], ...] = ()
    turns: tuple[Guard[TurnGuard], ...] = ()
    calls: tuple[Guard[CallGuard], ...] = ()
    tools: tuple[Guard[OwnTool], ...] = ()
    answer_tools: tuple[str, ...] = ()
    mask: Callable[..., str] | None = None
    """Takes the secrets out of what goes on record."""
    observing: bool = False
    """Nothing at all is to be changed, even by the gate itself."""

    def __iter__(self) -> Iterator[Guard[object]]:
        return iter((*self.request, *self.text, *self.whole, *self.turns, *self.calls))

    def __add__(self, later: "Guards") -> "Guards":
        names = (each.name for each in fields(self) if each.default == ())
        joined = {name: getattr(self, name) + getattr(later, name) for name in names}
        return Guards(**joined, mask=self.mask or later.mask)

    @cached_property
    def names(self) -> list[str]:
        return list({guard.name: None for guard in (*self, *self.tools)})

    @cached_property
    def enforces_text(self) -> bool:
        return any(guard.enforced for guard in (*self.text, *self.whole))

    @cached_property
    def holds_whole_answer(self) -> bool:
        may_reject = any(guard.actions & WITHHOLDING for guard in self.text)
        return may_reject or any(guard.enforced for guard in self.whole)

    @cached_property
    def may_ask_again(self) -> bool:
        return bool(self.tools) or any("redirect" in guard.actions for guard in self)
