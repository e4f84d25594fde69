"""The ASGI application."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from starlette.applications import Starlette
from starlette.types import Receive, Scope, Send

from handrail.codec import Json, dumps
from handrail.dialects import DIALECTS
from handrail.errors import Refusal
from handrail.server.api.routes import side_routes
from handrail.server.errors import handlers, refused
from handrail.server.proxy.connection import Client
from handrail.server.proxy.exchange import Exchange
from handrail.server.proxy.passthrough import ROUTES, Forward
from handrail.server.proxy.visit import Visit
from handrail.server.worker import Worker


class App:
    """Requests for models skip the framework; all else goes through it."""

    def __init__(self, worker: Worker) -> None:
        self._side = _side_app(worker)
        self._posts: dict[str, tuple[Callable[[Client], Visit], Callable[[Refusal], Json]]] = {
            **{f"/v1{d.path}": (partial(Exchange, worker, dialect=d), d.error) for d in DIALECTS},
            **{
                f"/v1{r.path}": (partial(Forward, worker, route=r), r.dialect.error) for r in ROUTES
            },
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or scope["path"] not in self._posts:
            await self._side(scope, receive, send)
            return
        client, (start, error) = Client(scope, receive, send), self._posts[scope["path"]]
        try:
            visit = start(client)
        except Refusal as refusal:
            await client.respond(refusal.status, dumps(error(refusal)), {})
        else:
            await visit.run()


def _side_app(worker: Worker) -> Starlette:
    @asynccontextmanager
    async def lifespan(_app: object) -> AsyncIterator[None]:
        async with worker.running():
            yield

    app: Starlette
    if worker.admins:
        from handrail.server.admin.app import admin_app

        app = admin_app(lifespan)
    else:
        app = Starlette(lifespan=lifespan, exception_handlers=handlers(refused))
    app.routes.extend(side_routes(worker))
    app.router.redirect_slashes = False
    app.state.worker = worker
    return app
