"""Errors as each API writes them."""

from handrail.codec import Json, dumps
from handrail.dialects.wire import count, mapping, string
from handrail.errors import Refusal, UpstreamError

_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
}
_STATUSES = {name: status for status, name in _ERROR_TYPES.items()} | {
    "invalid_request_error": 400,
    "context_length_exceeded": 400,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
}


def _error_type(error: Refusal) -> str:
    general = "invalid_request_error" if error.status < 500 else "api_error"
    return _ERROR_TYPES.get(error.status, general)


def openai_error(error: Refusal) -> Json:
    details = {"message": str(error), "type": _error_type(error), "param": None, "code": error.code}
    return {"error": details}


def anthropic_error(error: Refusal) -> Json:
    return {"type": "error", "error": {"type": _error_type(error), "message": str(error)}}


def provider_error(frame: Json) -> UpstreamError:
    """An error that came inside a reply with status 200. Any output beside it is dropped."""
    body = {key: frame[key] for key in ("type", "error", "request_id") if key in frame}
    error = mapping(frame.get("error"))
    named = string(error.get("code")) or string(error.get("type"))
    code = count(error.get("code")) or _STATUSES.get(named, 0)
    return UpstreamError(code if 400 <= code < 600 else 502, dumps(body))
