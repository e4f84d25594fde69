"""The routes that are not on the hot path."""

from hmac import compare_digest

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from handrail.codec import Json
from handrail.errors import Refusal
from handrail.gate.receipt import without_quotations
from handrail.policy.tenant import Caller
from handrail.server.api.model_list import list_models
from handrail.server.auth import Credentials
from handrail.server.errors import Reply, dialect_of
from handrail.server.proxy.body import bounded
from handrail.server.state.lessons import from_feedback, read_feedback
from handrail.server.state.scopes import describe
from handrail.server.worker import Worker
from handrail.store.record import Record

_LONGEST_FEEDBACK = 16_384


def side_routes(worker: Worker) -> list[Route]:
    in_lane = worker.offload.in_lane

    async def healthz(_request: Request) -> Response:
        return Reply({"status": "ok"})

    async def readyz(_request: Request) -> Response:
        if not worker.store_is_up:
            required = worker.config.settings.audit.required
            return Reply({"status": "the store is unavailable"}, 503 if required else 200)
        return Reply({"status": "ready"})

    def metrics(request: Request) -> Response:
        given, token = Credentials.read(request.headers).key, worker.metrics_token
        if token and not compare_digest(given.encode(), token.encode()):
            raise Refusal(401, "invalid_api_key", "This needs the `metrics_token`, as a Bearer.")
        return Response(worker.metrics.render(), media_type=CONTENT_TYPE_LATEST)

    def own_record(request: Request, caller: Caller) -> Record:
        record = worker.audit.get(request.path_params["receipt_id"], caller.tenant)
        if record is None or "api" not in record.entry:
            raise Refusal(404, "receipt_not_found", "This tenant has no such receipt.")
        return worker.audit.whole(record)

    async def feedback(request: Request) -> Response:
        caller = worker.authenticate(request.headers)[0]
        given = read_feedback(await bounded(request, _LONGEST_FEEDBACK).body())
        record = await in_lane(caller.tenant, "store", own_record, request, caller)
        case = from_feedback(caller, record, given)
        await in_lane(caller.tenant, "store", worker.lessons.save, case)
        return Reply({"id": case.id, "status": case.status}, 201)

    async def receipt(request: Request) -> Response:
        caller = worker.authenticate(request.headers)[0]
        record = await in_lane(caller.tenant, "store", own_record, request, caller)
        shown = record.entry["receipt"]
        if record.entry["key"] != caller.key.label:  # It may not see what that key's answer quoted.
            shown = without_quotations(shown)
        unfinished = {"status": record.status} if record.status != "completed" else {}
        return Reply(shown | unfinished)

    async def documents(request: Request) -> Response:
        caller = worker.authenticate(request.headers)[0]
        return await in_lane(caller.tenant, "small", in_force, request, caller)

    def in_force(request: Request, caller: Caller) -> Response:
        scope, _ = worker.libraries.scope(caller, request.headers)
        rows = [row for row in describe(scope) if row["in_force"]]
        return Reply({"object": "list", "data": rows})

    async def models_for(request: Request) -> list[Json]:
        caller, credentials = worker.authenticate(request.headers)
        api = dialect_of(request).api
        return await list_models(worker.router, caller, credentials.provider_key, api)

    async def models(request: Request) -> Response:
        found = await models_for(request)
        return Reply({"object": "list", "data": found, "has_more": False})

    async def model(request: Request) -> Response:
        name = request.path_params["name"]
        for found in await models_for(request):
            if found["id"] == name:
                return Reply(found)
        raise Refusal(404, "model_not_found", f"No upstream lists `{name}` for this key.")

    return [
        Route("/healthz", healthz),
        Route("/readyz", readyz),
        Route("/metrics", metrics),
        Route("/v1/receipts/{receipt_id}/feedback", feedback, methods=["POST"]),
        Route("/v1/receipts/{receipt_id}", receipt),
        Route("/v1/documents", documents),
        Route("/v1/models", models),
        Route("/v1/models/{name:path}", model),
    ]
