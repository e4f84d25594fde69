"""Waits for a person's decision on a batch of calls, and tells people that one is wanted."""

import asyncio
import html
import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from handrail.codec import Json
from handrail.gate.approval import ApprovalRequest, Decision
from handrail.gate.receipt import Receipt
from handrail.guards.guard import Approvals
from handrail.policy.model import lineup_of
from handrail.policy.tenant import Caller
from handrail.settings import reveal
from handrail.store.approvals import Approval, ApprovalStore, new_approval
from handrail.upstreams.webhook import post_signed

_POLL_SECONDS = 0.2
_LONGEST_QUESTION = 2000
_NOT_ANNOUNCED = ("calls", "question")

log = logging.getLogger("handrail")


async def await_decision(
    store: ApprovalStore,
    caller: Caller,
    request: ApprovalRequest,
    receipt: Receipt,
    *,
    interactive: bool,
    in_store: Callable[..., Awaitable[Any]] = asyncio.to_thread,
    end_user: str | None = None,
    public_url: str | None = None,
) -> Decision:
    settings, loop = _settings_of(caller), asyncio.get_running_loop()
    if interactive and settings.developers_decide:
        return Decision("asked")
    # A hook that gave up waiting would ask the developer, who could then overrule the approver.
    deadline = loop.time() + (0 if interactive else settings.wait)
    fingerprint, shown = await in_store(_described, request, caller, receipt)
    key = caller.digest, caller.key.label
    while True:
        wanted = new_approval(caller.tenant, key, fingerprint, shown, settings.expiry)
        wanted = replace(wanted, announce_at=wanted.created if settings.webhook else None)
        wanted = replace(wanted, end_user=end_user)
        approval, used = await in_store(store.claim, wanted)
        state = "pending"
        while not used and state == "pending" and loop.time() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
            latest = await in_store(store.get, approval.id)
            approval, state = latest or approval, latest.state if latest else "expired"
        if used:
            return Decision("approved", approval.id)
        objection = approval.objection_for(end_user)
        if approval.is_refused:
            return Decision("denied", approval.id, objection)
        if state == "pending":
            return Decision("pending", approval.id, objection, _link(public_url, approval))
        # It was approved, so race for it; or another request used it, so ask anew.


async def announce(
    store: ApprovalStore, callers: Mapping[str, Caller], folder: Path, public_url: str | None
) -> None:
    async def send(approval: Approval) -> None:
        caller = callers.get(approval.key_digest)
        webhook = caller and _settings_of(caller).webhook
        if webhook:
            url, secret = reveal(webhook.url, folder), reveal(webhook.secret, folder)
            message = _message(approval, _link(public_url, approval))
            if problem := await post_signed(url, secret, approval.id, message):
                log.warning(
                    "webhook failed", extra={"fields": {"id": approval.id, "problem": problem}}
                )
                return
        await asyncio.to_thread(store.announced, approval.id)

    await asyncio.gather(*map(send, await asyncio.to_thread(store.take_announcements)))


def _described(request: ApprovalRequest, caller: Caller, receipt: Receipt) -> tuple[str, Json]:
    """Its fingerprint, and what an approver is shown. Both read the whole of each call."""
    shown = receipt.scrub(request.to_json()) | {"receipt": receipt.id}
    if request.question and caller.profile.audit.text != "none":
        shown["question"] = _shortened(receipt.scrub(request.question))
    return request.fingerprint, shown


def _shortened(question: str) -> str:
    """Agents put their own context before the user's words, and pasted text follows them."""
    half = _LONGEST_QUESTION // 2
    return f"{question[:half]} … {question[-half:]}" if question[_LONGEST_QUESTION:] else question


def _settings_of(caller: Caller) -> Approvals:
    return lineup_of(caller.profile).needs.approvals or Approvals()


def _link(public_url: str | None, approval: Approval) -> str | None:
    return public_url and f"{public_url}/console/approvals/{approval.id}"


def _message(approval: Approval, link: str | None) -> Json:
    """Slack shows `text`, in which an unescaped `<!channel>` from the model would be a mention."""
    lines = [
        f"{approval.key_name} of {approval.tenant} waits for approval.",
        *approval.request["reasons"][:10],
        link or f"handrail approvals approve {approval.id}",
    ]
    summary = {key: value for key, value in approval.to_json().items() if key not in _NOT_ANNOUNCED}
    text = html.escape("\n".join(lines), quote=False)
    return {"text": text, "mrkdwn": False, "unfurl_links": False, "approval": summary}
