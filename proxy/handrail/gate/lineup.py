"""The guards, in the order that they run, and how a policy sets up each.

A check is imported when a policy first names it, since sympy and sqlglot are slow to load.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pkgutil import resolve_name
from typing import Any

from handrail.gate import harness
from handrail.gate.guards import Guard, Guards, guard_for
from handrail.policy.actions import Actions
from handrail.policy.model import (
    Arithmetic,
    Citations,
    Custom,
    Grounding,
    Profile,
    Retrieval,
    Validator,
)
from handrail_validators.guards import stale_text
from handrail_validators.third_party import GuardrailsCheck


@lru_cache(maxsize=4096)
def guards_of(profile: Profile) -> Guards:
    """Schemas come first, so that the others judge a call as it was repaired."""
    lineup: list[tuple[Callable[[Profile, Any], Guards], object]] = [
        (harness.schema, profile.schemas),
        (harness.secrets, profile.secrets),
        (_retrieval, profile.retrieval),
        (harness.lessons, profile.lessons),
        (_citations, profile.citations),
        (_arithmetic, profile.arithmetic),
        (harness.solver, profile.solver),
        (_grounding, profile.grounding),
        (harness.workflow, profile.workflow),
        (harness.budgets, profile.budgets),
        (harness.loops, profile.loops),
        (_actions, profile.actions),
        *((_validator, settings) for settings in profile.validators),
        *((_custom, settings) for settings in profile.custom),
    ]
    parts = (set_up(profile, settings) for set_up, settings in lineup if settings)
    guards = sum(parts, Guards(answer_tools=profile.answer_tools))
    enforced = any(guard.enforced for guard in (*guards, *guards.tools))
    return replace(guards, observing=profile.mode == "observe" and not enforced)


def _retrieval(profile: Profile, settings: Retrieval) -> Guards:
    from handrail_validators.retrieval import retrieve

    search = partial(retrieve, budget=settings.budget)
    return Guards(request=(guard_for(profile, settings)("retrieval", search, "flag"),))


def _citations(profile: Profile, settings: Citations) -> Guards:
    from handrail_validators.citations import CitationGuard
    from handrail_validators.citations.catalogue import Catalogue

    start = partial(CitationGuard, mark=settings.mark, allow=settings.allow)
    guard, needs = guard_for(profile, settings), [Catalogue, stale_text]
    return Guards(text=(guard("citations", start, settings.on_invalid, needs=needs),))


def _arithmetic(profile: Profile, settings: Arithmetic) -> Guards:
    from handrail_validators.arithmetic import ArithmeticGuard
    from handrail_validators.arithmetic.calculator import Calculator
    from handrail_validators.arithmetic.known import figures_in_force

    guard = partial(guard_for(profile, settings), "arithmetic")
    sourced = settings.figures == "sourced"
    codes = dict.fromkeys(["unsourced_figure", "scale_error"] * sourced, settings.on_unsourced)
    start, needs = partial(ArithmeticGuard, sourced=sourced), [figures_in_force] * sourced
    recheck = guard(start, settings.on_wrong, codes, needs=[stale_text, *needs])
    calculator = guard(Calculator(settings.formulas), "flag")
    return Guards(text=(recheck,), tools=(calculator,) * (settings.calculator and recheck.enforced))


def _grounding(profile: Profile, settings: Grounding) -> Guards:
    from handrail_validators.grounding import GroundingGuard
    from handrail_validators.grounding.passages import find_stale_passages

    guard = partial(guard_for(profile, settings), "grounding")
    start = partial(GroundingGuard, single_source=settings.single_source)
    return Guards(
        request=(guard(find_stale_passages, settings.on_stale_passage),),
        text=(guard(start, settings.on_ungrounded),),
    )


def _actions(profile: Profile, settings: Actions) -> Guards:
    from handrail.gate.actions import action_policy, actions_by_code
    from handrail_validators.actions.guard import check_under
    from handrail_validators.actions.written import WrittenCalls

    guard = partial(guard_for(profile, settings), "actions")
    judge = partial(check_under, action_policy(settings))
    finder = guard(partial(WrittenCalls, fenced=settings.text_calls == "fenced"), "flag")
    return Guards(
        text=(finder,) * (settings.text_calls != "none"),
        calls=(guard(judge, settings.on_destructive, actions_by_code(settings)),),
    )


def _validator(profile: Profile, settings: Validator) -> Guards:
    check = GuardrailsCheck(settings.path, settings.args, settings.timeout)
    return Guards(whole=(guard_for(profile, settings)(settings.label, check, settings.on_fail),))


def _custom(profile: Profile, settings: Custom) -> Guards:
    check = partial(resolve_name(settings.path), **settings.args)
    guard: Guard[Any] = guard_for(profile, settings)(settings.label, check, settings.on_finding)
    kind: dict[str, Any] = {"whole" if settings.reads == "answer" else settings.reads: (guard,)}
    return Guards(**kind)
