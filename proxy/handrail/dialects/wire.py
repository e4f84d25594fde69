"""Small tools for wire JSON, which may hold anything anywhere."""

import re
from bisect import bisect_right
from collections.abc import Callable
from typing import Any

from handrail.codec import Json, dumps
from handrail.errors import Refusal, UpstreamError, UpstreamFault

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
_CALL_FIELDS = frozenset(["call_id", "arguments", "input", "action", "actions", "command", "code"])
_DATED = re.compile(r"(?:_preview)?(?:_\d{4}_?\d\d_?\d\d)?$")


DONE: Json = {"done": True}
"""Stands for `data: [DONE]`, by identity."""


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def count(value: Any) -> int:
    return value if isinstance(value, int) and 0 < value < 2**31 else 0


def source_of(arguments: Any) -> str:
    """A call's arguments as text, whether they came as text or as an object."""
    if isinstance(arguments, str | None):
        return arguments or ""
    return dumps(arguments).decode()


def text_of(content: Any) -> str:
    """The text of a string, or of a list of parts."""
    if isinstance(content, str):
        return content
    return "\n\n".join(text for part in objects(content) if (text := string(part.get("text"))))


def with_text_first(content: Any, text: str, part_type: str) -> Any:
    if isinstance(content, list):
        return [{"type": part_type, "text": text}, *content]
    return f"{text}\n\n{string(content)}"


def with_text_last(content: Any, text: str, part_type: str) -> Any:
    if isinstance(content, list):
        return [*content, {"type": part_type, "text": text}]
    return f"{string(content)}\n\n{text}"


def tool_name(tool: Json) -> str:
    """A tool of the provider's own design may have only a type."""
    named = string(mapping(tool.get("function") or tool.get("custom") or tool).get("name"))
    return (
        named
        or string(tool.get("server_label"))
        or tool_kind(tool).replace("computer_use", "computer")
    )


def redacted(value: Any, rewrite: Callable[[str], str]) -> Any:
    """A copy, with the model's own turns left as they are."""
    if isinstance(value, list):
        return [redacted(item, rewrite) for item in value]
    if isinstance(value, dict):
        own = value.get("role") == "assistant" or string(value.get("type")).endswith("_call")
        return value if own else {key: redacted(item, rewrite) for key, item in value.items()}
    return rewrite(value) if isinstance(value, str) else value


def has_more_than_text(content: Any) -> bool:
    return isinstance(content, dict) or any(
        "text" not in part and "stdout" not in part for part in objects(content)
    )


def tool_kind(tool: Json) -> str:
    """A tool's type without its edition: `web_search` for `web_search_20250305`."""
    return _DATED.sub("", string(tool.get("type")), count=1)


def may_be_a_call(item: Json) -> bool:
    """For a type that we do not know."""
    named = re.search(r"call|use|request|tool|action|command", string(item.get("type")))
    return bool(named) or not _CALL_FIELDS.isdisjoint(item)


def add_usage(total: Any, more: Any) -> Any:
    """Sum two usage objects, at any depth."""
    if isinstance(total, dict) and isinstance(more, dict):
        return total | {key: add_usage(total.get(key), value) for key, value in more.items()}
    if type(total) in (int, float) and type(more) in (int, float):
        return total + more
    return total if more is None else more


def tokens_reported(embeddings: bytes) -> int:
    """Read from the ends of the reply, to spare parsing megabytes of vectors."""
    found = re.search(rb'"prompt_tokens":\s*(\d{1,9})', embeddings[:512] + embeddings[-512:])
    return int(found[1]) if found else 0


def error_type(error: Refusal) -> str:
    general = "invalid_request_error" if error.status < 500 else "api_error"
    return _ERROR_TYPES.get(error.status, general)


def openai_error(error: Refusal) -> Json:
    details = {"message": str(error), "type": error_type(error), "param": None, "code": error.code}
    return {"error": details}


def anthropic_error(error: Refusal) -> Json:
    return {"type": "error", "error": {"type": error_type(error), "message": str(error)}}


def provider_error(frame: Json) -> UpstreamError:
    """An error that came inside a reply with status 200. Any output beside it is dropped."""
    body = {key: frame[key] for key in ("type", "error", "request_id") if key in frame}
    error = mapping(frame.get("error"))
    named = string(error.get("code")) or string(error.get("type"))
    code = count(error.get("code")) or _STATUSES.get(named, 0)
    return UpstreamError(code if 400 <= code < 600 else 502, dumps(body))


def unreadable(what: str) -> UpstreamFault:
    return UpstreamFault("unreadable_reply", f"The provider's reply cannot be read: {what}.")


def cut_short() -> UpstreamFault:
    return UpstreamFault("cut_short", "The provider's reply ended before it was complete.")


class Offsets:
    """Maps offsets in a text as the model wrote it to offsets in the text as delivered."""

    def __init__(self, written: int = 0) -> None:
        self.written = written
        self._read = 0
        self._origin = written
        self._edits: list[tuple[int, int, int]] = []

    def kept(self, length: int) -> None:
        self._read += length
        self.written += length

    def replaced(self, length: int, new_length: int) -> None:
        self._edits.append((self._read, self._read + length, self.written + new_length))
        self._read += length
        self.written += new_length

    def remap(self, annotation: Json) -> Json | None:
        """None if an edit cut into either end of what the annotation points at."""
        moved = dict(annotation)
        for key in ("start_index", "end_index", "index"):
            if isinstance(offset := annotation.get(key), int):
                at = bisect_right(self._edits, offset - (key != "start_index"), key=lambda e: e[0])
                _, end, new_end = self._edits[at - 1] if at else (0, 0, self._origin)
                if offset < end:
                    return None
                moved[key] = new_end + offset - end
        return moved
