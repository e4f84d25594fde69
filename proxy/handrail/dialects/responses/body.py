"""An unstreamed Response is the last frame of a stream; the reader makes up the rest."""

from collections.abc import Iterable

from handrail.codec import Json
from handrail.errors import unreadable


def explode(body: Json) -> list[Json]:
    if body.get("error"):
        return [{"type": "error", "error": body["error"]}]
    status = body.get("status") or "completed"
    if status not in ("completed", "incomplete") or not isinstance(body.get("output"), list):
        raise unreadable("it is not a finished response")
    return [{"type": f"response.{status}", "response": body}]


def assemble(frames: Iterable[Json]) -> Json:
    response: Json = list(frames)[-1]["response"]
    return response
