"""The routes that are not on the hot path."""

from asyncio import to_thread
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hmac import compare_digest

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from handrail.codec import Json, dumps
from handrail.dialects import CHAT, MESSAGES
from handrail.dialects.dialect import Dialect
from handrail.errors import HandrailError, Refusal, UpstreamError, store_unavailable
from handrail.policy.tenant import Caller
from handrail.server.bodies import bounded
from handrail.server.credentials import Credentials
from handrail.server.lessons import from_feedback, read_feedback
from handrail.server.models import list_models
from handrail.server.service import Service
from handrail.server.views import describe
from handrail.store.database import StoreError
from handrail.store.record import Record

_LONGEST_FEEDBACK = 16_384


def _json(content: object, status: int = 200) -> Response:
    return Response(dumps(content), status, media_type="application/json")


def _dialect(request: Request) -> Dialect:
    return MESSAGES if "anthropic-version" in request.headers else CHAT


def side_routes(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        async with service.running():
            yield

    app = FastAPI(lifespan=lifespan, openapi_url=None, redirect_slashes=False)
    app.state.service = service
    if service.admins:
        from handrail.server import admin_api, console

        app.include_router(admin_api.router)
        console.add_to(app)

    @app.get("/healthz")
    async def healthz() -> Response:
        return _json({"status": "ok"})

    @app.get("/readyz")
    async def readyz() -> Response:
        if not service.store_is_up:
            required = service.config.settings.audit.required
            return _json({"status": "the store is unavailable"}, 503 if required else 200)
        return _json({"status": "ready"})

    @app.get("/metrics")
    def metrics(request: Request) -> Response:
        given, token = Credentials.read(request.headers).key, service.metrics_token
        if token and not compare_digest(given.encode(), token.encode()):
            raise Refusal(401, "invalid_api_key", "This needs the `metrics_token`, as a Bearer.")
        return Response(service.metrics.render(), media_type=CONTENT_TYPE_LATEST)

    def own_record(receipt_id: str, caller: Caller) -> Record:
        record = service.audit.get(receipt_id, caller.tenant)
        if record is None or "receipt" not in record.entry:
            raise Refusal(404, "receipt_not_found", "This tenant has no such receipt.")
        return record

    @app.post("/v1/receipts/{receipt_id}/feedback")
    async def feedback(receipt_id: str, request: Request) -> Response:
        caller = service.authenticate(request.headers)[0]
        given = read_feedback(await bounded(request, _LONGEST_FEEDBACK).body())
        case = from_feedback(caller, await to_thread(own_record, receipt_id, caller), given)
        await to_thread(service.lessons.save, case)
        return _json({"id": case.id, "status": case.status}, 201)

    @app.get("/v1/receipts/{receipt_id}")
    def receipt(receipt_id: str, request: Request) -> Response:
        record = own_record(receipt_id, service.authenticate(request.headers)[0])
        unfinished = {"status": record.status} if record.status != "completed" else {}
        return _json(record.entry["receipt"] | unfinished)

    @app.get("/v1/documents")
    def in_force(request: Request) -> Response:
        scope, _ = service.libraries.scope(
            service.authenticate(request.headers)[0], request.headers
        )
        return _json(
            {"object": "list", "data": [row for row in describe(scope) if row["in_force"]]}
        )

    async def models_for(request: Request) -> list[Json]:
        caller, credentials = service.authenticate(request.headers)
        api = _dialect(request).api
        return await list_models(service.router, caller, credentials.provider_key, api)

    @app.get("/v1/models")
    async def models(request: Request) -> Response:
        return _json({"object": "list", "data": await models_for(request), "has_more": False})

    @app.get("/v1/models/{name:path}")
    async def model(name: str, request: Request) -> Response:
        for found in await models_for(request):
            if found["id"] == name:
                return _json(found)
        raise Refusal(404, "model_not_found", f"No upstream lists `{name}` for this key.")

    @app.exception_handler(Refusal)
    async def refused(request: Request, refusal: Refusal) -> Response:
        if service.admins and request.url.path.startswith("/console"):
            return console.error_page(request, refusal)
        if isinstance(refusal, UpstreamError):
            return Response(refusal.body, refusal.status, refusal.headers)
        return _json(_dialect(request).error(refusal), refusal.status)

    @app.exception_handler(HandrailError)
    async def mistaken(request: Request, error: HandrailError) -> Response:
        return await refused(request, Refusal(400, "invalid_request", str(error)))

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, invalid: RequestValidationError) -> Response:
        first = invalid.errors()[0]
        return await mistaken(request, HandrailError(f"{first['loc'][-1]}: {first['msg']}."))

    @app.exception_handler(ClientDisconnect)
    async def gone(request: Request, _error: ClientDisconnect) -> Response:
        return await mistaken(request, HandrailError("The body was cut short."))

    @app.exception_handler(StoreError)
    async def store_failed(request: Request, _error: StoreError) -> Response:
        return await refused(request, store_unavailable())

    @app.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        if request.headers.get("upgrade", "").lower() == "websocket":  # Codex then uses HTTP.
            message = "Handrail does not serve WebSockets. Use HTTP."
            return await refused(request, Refusal(426, "websocket_unsupported", message))
        if error.status_code == 400:
            return await refused(request, Refusal(400, "invalid_request", error.detail))
        if not service.admins and request.url.path.startswith(("/console", "/admin")):
            message = "The console and the admin API are off. Name a key under `admins`."
            return await refused(request, Refusal(404, "unknown_route", message))
        route = f"{request.method} {request.url.path}"
        message = f"Handrail does not serve {route}. It serves only what it can check, under /v1."
        return await refused(request, Refusal(404, "unknown_route", message))

    return app
