"""Sets up the guards for agents, from their parts of a policy."""

from functools import partial

from handrail.gate.guards import Guards, guard_for
from handrail.policy import agents
from handrail.policy.model import Profile
from handrail_validators.agents.machine import Machine, Move, State
from handrail_validators.findings import Constraint
from handrail_validators.steps import WrittenCallReader

_TRIES = 2


def schema(profile: Profile, settings: agents.Schema) -> Guards:
    from handrail_validators.schemas.guard import Schemas

    own = Constraint(settings.answer, settings.pattern, settings.choices)
    check, guard = Schemas(own if own != Constraint() else None), guard_for(profile, settings)
    repair = "flag" if settings.on_invalid == "flag" else "repair"
    codes = {"repaired": repair, "unusable_schema": "flag"}
    return Guards(
        request=(guard("schema", check.brief, "flag", quick=True),),
        turns=(
            guard(
                "schema", check, settings.on_invalid, codes, tries=_TRIES, holds=check.constrains
            ),
        ),
    )


def secrets(profile: Profile, settings: agents.Secrets) -> Guards:
    from handrail_validators.secrets.calls import check_calls
    from handrail_validators.secrets.finder import Finder
    from handrail_validators.secrets.guard import SecretGuard, mask_prompt

    finder, exempt = Finder(settings.patterns), settings.exempt_roles
    guard = partial(guard_for(profile, settings), "secrets")
    in_calls = partial(check_calls, finder=finder, exempt=exempt, allow=settings.allow_tools)
    in_prompt = guard(partial(mask_prompt, finder=finder, exempt=exempt), "mask")
    return Guards(
        request=(in_prompt,) * settings.prompts,
        text=(guard(partial(SecretGuard, finder=finder, exempt=exempt), "mask"),),
        turns=(guard(in_calls, "block"),),
        mask=finder.mask,
    )


def budgets(profile: Profile, settings: agents.Budgets) -> Guards:
    from handrail_validators.agents.budgets import Budgets

    check = Budgets(settings.steps, settings.calls, settings.tools, _written_calls(profile))
    guard = partial(guard_for(profile, settings), "budgets")
    return Guards(request=(guard(check.warn, "flag", quick=True),), turns=(guard(check, "block"),))


def workflow(profile: Profile, settings: agents.Workflow) -> Guards:
    from handrail_validators.agents.workflow import Workflow

    check = Workflow(machine_of(settings), settings.goal)
    guard = partial(guard_for(profile, settings), "workflow")
    return Guards(
        request=(guard(check.brief, "flag"),),
        turns=(guard(check, "redirect", tries=_TRIES, holds=check.is_unfinished),),
    )


def loops(profile: Profile, settings: agents.Loops) -> Guards:
    from handrail_validators.agents.habits import CODES
    from handrail_validators.agents.loops import Loops

    check = Loops(settings.repeats, settings.ignore, _written_calls(profile))
    guard, codes = guard_for(profile, settings), dict.fromkeys(CODES, "flag")
    return Guards(
        turns=(guard("loops", check, "redirect", codes, tries=1, holds=check.only_courtesies),)
    )


def lessons(profile: Profile, settings: agents.Lessons) -> Guards:
    from handrail_validators.agents.lessons import recall

    guard = guard_for(profile, settings)
    return Guards(request=(guard("lessons", partial(recall, count=settings.count), "flag"),))


def solver(profile: Profile, settings: agents.Solver) -> Guards:
    from handrail_validators.solver.tools import TOOLS

    tools = (guard_for(profile, settings)("solver", tool, "flag") for tool in TOOLS)
    return Guards(tools=tuple(tool for tool in tools if tool.enforced))


def machine_of(settings: agents.Workflow) -> Machine:
    return Machine(
        {
            name: State(
                state.instruction,
                state.tools,
                [Move(m.to, m.tool, m.arguments, m.result, m.failed) for m in state.next],
                state.end,
                state.hazardous.requires if state.hazardous else None,
            )
            for name, state in settings.states.items()
        }
    )


def _written_calls(profile: Profile) -> WrittenCallReader | None:
    if not profile.actions or profile.actions.text_calls == "none":
        return None
    from handrail_validators.actions.written import calls_written_in

    return partial(calls_written_in, fenced=profile.actions.text_calls == "fenced")
