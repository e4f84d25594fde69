"""The admin API's OpenAPI description, as JSON and as a page."""

from collections import defaultdict
from functools import cache
from importlib.metadata import version

from fastapi import APIRouter, Response
from fastapi.openapi.utils import get_openapi

from handrail.codec import Json
from handrail.server.admin import api
from handrail.server.admin.console.pages import page
from handrail.server.errors import Reply

router = APIRouter(prefix="/admin")


@cache
def _description() -> Json:
    routes = api.router.routes
    return get_openapi(title="Handrail admin API", version=version("handrail"), routes=routes)


@router.get("/openapi.json")
def description() -> Response:
    return Reply(_description())


@router.get("/docs")
def reference() -> Response:
    groups = defaultdict(list)
    for path, methods in _description()["paths"].items():
        for method, operation in methods.items():
            groups[operation["tags"][0]].append((method.upper(), path, operation))
    return page("reference", groups=groups)
