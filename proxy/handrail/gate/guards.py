"""The guards, in the order that they run, and how a policy sets up each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from pkgutil import resolve_name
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
    stale_text,
)
from handrail_validators.third_party import GuardrailsCheck

Check = TypeVar("Check", covariant=True)
T = TypeVar("T")


@dataclass(frozen=True, slots=True, eq=False)
class Guard(Generic[Check]):
    """A check, and what the policy does about its findings."""

    name: str
    check: Check
    action: str
    by_code: Mapping[str, str] = field(default_factory=dict)
    """The findings that get another action."""
    enforced: bool = True
    fails_open: bool = False
    needs: Sequence[Callable[[Scope], object]] = ()
    """What it derives from the documents. That is made beforehand, off the event loop."""

    @property
    def actions(self) -> set[str]:
        """What it may really do."""
        return {self.action, *self.by_code.values()} if self.enforced else set()


@dataclass(frozen=True)
class Guards:
    request: tuple[Guard[RequestGuard], ...] = ()
    text: tuple[Guard[Callable[[Context], TextGuard]], ...] = ()
    whole: tuple[Guard[AnswerGuard], ...] = ()
    calls: tuple[Guard[CallGuard], ...] = ()
    answer_tools: tuple[str, ...] = ()
    calculator: Guard[OwnTool] | None = None

    def __iter__(self) -> Iterator[Guard[object]]:
        return iter((*self.request, *self.text, *self.whole, *self.calls))

    @cached_property
    def enforces_text(self) -> bool:
        return any(guard.enforced for guard in (*self.text, *self.whole))

    @cached_property
    def holds_whole_answer(self) -> bool:
        may_reject = any(guard.actions & WITHHOLDING for guard in self.text)
        return may_reject or any(guard.enforced for guard in self.whole)

    @cached_property
    def may_ask_again(self) -> bool:
        return bool(self.calculator) or any("redirect" in guard.actions for guard in self)


@lru_cache(maxsize=4096)
def guards_of(profile: Profile) -> Guards:
    """Each check is imported when a policy first names it: sympy and sqlglot are slow to load."""

    def guard(
        name: str, settings: GuardSettings, check: T, action: str, **by_code: str
    ) -> Guard[T]:
        enforced = (settings.mode or profile.mode) == "enforce"
        fails_open = (settings.on_error or profile.on_error) == "pass"
        return Guard(name, check, action, by_code, enforced, fails_open)

    request: list[Guard[RequestGuard]] = []
    text: list[Guard[Callable[[Context], TextGuard]]] = []
    whole: list[Guard[AnswerGuard]] = []
    calls: list[Guard[CallGuard]] = []
    calculator: Guard[OwnTool] | None = None

    if retrieval := profile.retrieval:
        from handrail_validators.retrieval import retrieve

        search = partial(retrieve, budget=retrieval.budget)
        request.append(guard("retrieval", retrieval, search, "flag"))
    if citations := profile.citations:
        from handrail_validators.citations import CitationGuard
        from handrail_validators.citations.catalogue import Catalogue

        start = partial(CitationGuard, mark=citations.mark, allow=citations.allow)
        cites = guard("citations", citations, start, citations.on_invalid)
        text.append(replace(cites, needs=[Catalogue, stale_text]))
    if arithmetic := profile.arithmetic:
        from handrail_validators.arithmetic import ArithmeticGuard
        from handrail_validators.arithmetic.calculator import Calculator
        from handrail_validators.arithmetic.sourcing import figures_in_force

        sourced = arithmetic.figures == "sourced"
        codes = ("unsourced_figure", "scale_error") if sourced else ()
        recheck = partial(ArithmeticGuard, sourced=sourced)
        by_code: dict[str, str] = dict.fromkeys(codes, arithmetic.on_unsourced)
        sums = guard("arithmetic", arithmetic, recheck, arithmetic.on_wrong, **by_code)
        text.append(replace(sums, needs=[stale_text, *[figures_in_force] * sourced]))
        if arithmetic.calculator and text[-1].enforced:
            calculator = guard("arithmetic", arithmetic, Calculator(arithmetic.formulas), "flag")
    if grounding := profile.grounding:
        from handrail_validators.grounding import GroundingGuard
        from handrail_validators.grounding.passages import find_stale_passages

        request.append(
            guard("grounding", grounding, find_stale_passages, grounding.on_stale_passage)
        )
        ground = partial(GroundingGuard, single_source=grounding.single_source)
        text.append(guard("grounding", grounding, ground, grounding.on_ungrounded))
    if actions := profile.actions:
        from handrail.gate.actions import action_policy, actions_by_code
        from handrail_validators.actions.guard import check_under
        from handrail_validators.actions.written import WrittenCalls

        judge, by_code = partial(check_under, action_policy(actions)), actions_by_code(actions)
        calls.append(guard("actions", actions, judge, actions.on_destructive, **by_code))
        if actions.text_calls != "none":
            finder = partial(WrittenCalls, fenced=actions.text_calls == "fenced")
            text.append(guard("actions", actions, finder, "flag"))
    for validator in profile.validators:
        check = GuardrailsCheck(validator.path, validator.args, validator.timeout)
        whole.append(guard(validator.label, validator, check, validator.on_fail))
    for own in profile.custom:
        kinds: dict[str, list[Guard[Any]]] = {
            "request": request, "text": text, "answer": whole, "calls": calls
        }  # fmt: skip
        bound = partial(resolve_name(own.path), **own.args)
        kinds[own.reads].append(guard(own.label, own, bound, own.on_finding))

    return Guards(
        tuple(request), tuple(text), tuple(whole), tuple(calls), profile.answer_tools, calculator
    )
