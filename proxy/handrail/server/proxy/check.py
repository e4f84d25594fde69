"""`POST /v1/check`: the guards on what a model said elsewhere, with a receipt and a record."""

from handrail.codec import Json, dumps
from handrail.dialects.submission import read_submission
from handrail.errors import Refusal
from handrail.gate.finished import judge_finished
from handrail.server.proxy.admission import context_for
from handrail.server.proxy.afterwards import judge_afterwards
from handrail.server.proxy.offload import READING, UNKNOWN_COST
from handrail.server.proxy.visit import Visit


async def check(visit: Visit, body: Json) -> None:
    lineup, receipt, summary = visit.lineup, visit.receipt, visit.summary
    submission = await visit.by_request_size(read_submission, body)
    said, most = submission.said, visit.worker.limits.held_size
    summary.user, visit.interactive = submission.end_user, submission.interactive
    if (size := len(said.text) + sum(len(call.source) for call in said.calls)) > most:
        message = f"The answer and its calls are over `limits.held_size`, {most:,} bytes."
        raise Refusal(413, "request_too_large", message)

    context, summary.library = await context_for(visit, submission.conversation)
    summary.conversation = context.conversation
    judging = judge_finished(lineup, context, receipt, said, postpones=True)
    outcome = await visit.drive(judging, max(size * READING, UNKNOWN_COST))

    await visit.complete([])
    reply = await visit.by_request_size(lambda: dumps(outcome | {"handrail": receipt.to_json()}))
    await visit.client.respond(200, reply, {"x-handrail-verdict": receipt.verdict})
    if receipt.postponed:
        await judge_afterwards(visit)
