"""Loads what a policy names before it comes into force, so that no request waits for that."""

from importlib.util import find_spec
from inspect import signature
from pkgutil import resolve_name

from handrail.errors import HandrailError
from handrail.gate.lineup import guards_of
from handrail.jobs import run_job
from handrail.policy.actions import Webhook
from handrail.policy.model import Custom, Validator
from handrail.policy.tenant import Tenant
from handrail.settings import reveal
from handrail_validators.extras import install_hint
from handrail_validators.third_party import GuardrailsCheck


def load_for_serving(tenant: Tenant) -> None:
    load_guards(tenant)
    for profile in tenant.profiles.values():
        if webhook := profile.actions and profile.actions.webhook:
            _check_webhook(tenant, webhook)


def load_guards(tenant: Tenant) -> None:
    """Needs none of the tenant's secrets, so a policy can be proved where they are not known."""
    for name, profile in tenant.profiles.items():
        overlay = tenant.file.data["profiles"][name] if name else {}
        for key in ("validators", "custom"):
            for number, settings in enumerate(getattr(profile, key)):
                if problem := _problem_with(settings):
                    under = ["profiles", name] if name and key in overlay else []
                    raise HandrailError(tenant.file.problem([*under, key, number], problem))
        guards_of(profile)


def _check_webhook(tenant: Tenant, webhook: Webhook) -> None:
    try:
        reveal(webhook.secret, tenant.file.path.parent)
        if not reveal(webhook.url, tenant.file.path.parent).startswith(("http://", "https://")):
            raise HandrailError(f"{webhook.url} should hold a URL.")
    except HandrailError as error:
        raise HandrailError(tenant.file.problem(["actions", "webhook"], str(error))) from None


def _problem_with(settings: Validator | Custom) -> str | None:
    if isinstance(settings, Validator) and find_spec("guardrails") is None:
        return install_hint("guardrails")
    try:
        if isinstance(settings, Validator):
            run_job(GuardrailsCheck(settings.path, settings.args, settings.timeout).loading())
        else:
            check = resolve_name(settings.path)
            if settings.reads == "text" and not isinstance(check, type):
                return "a function needs `reads: request`, `answer` or `calls`."
            given = [None] * (1 if settings.reads in ("request", "text") else 2)
            signature(check).bind(*given, **settings.args)
    except Exception as error:
        return f"`{settings.path}` cannot be loaded. {error or type(error).__name__}"
    return None
