"""Turns the `actions` part of a policy into what the guard takes."""

from handrail.policy import actions as written
from handrail_validators.actions.rules import ActionPolicy, Limit, Rule


def action_policy(settings: written.Actions) -> ActionPolicy:
    protect = settings.protect
    protected = {"path": protect.paths, "table": protect.tables, "branch": protect.branches}
    rules = list(map(_rule, settings.rules))
    return ActionPolicy(rules, settings.tools, protected, settings.budget, settings.text_calls)


def actions_by_code(settings: written.Actions) -> dict[str, str]:
    """No person can approve what the policy forbids, or a call that cannot be read."""
    refusal = "redirect" if settings.on_destructive == "redirect" else "block"
    return {
        **dict.fromkeys(["forbidden", "protected", "read_only"], refusal),
        "unreadable": "flag" if settings.on_destructive == "flag" else refusal,
        "needs_approval": "approve",
        "risky": settings.on_risky,
        "dynamic": settings.on_dynamic,
    }


def _rule(rule: written.Rule) -> Rule:
    arguments = {
        path: Limit(wanted.over, wanted.under) if isinstance(wanted, written.Limit) else wanted
        for path, wanted in rule.arguments.items()
    }
    return Rule(rule.action, rule.tool, rule.role, rule.effect, rule.target, arguments)
