"""Small tools for wire JSON, which may hold anything anywhere."""

import re
from collections.abc import Callable
from typing import Any

from handrail.codec import Json, dumps, loads, map_strings
from handrail_validators.conversation import Tool

_CALL_FIELDS = frozenset(["call_id", "arguments", "input", "action", "actions", "command", "code"])
_ARGUMENTS = ("arguments", "input", "action", "operation")
_CALL_NOUNS = ("call", "use", "request", "action", "command")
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


def is_blank(value: Any) -> bool:
    """Some servers write an absent object as one whose fields are all empty."""
    return all(map(is_blank, value.values())) if isinstance(value, dict) else not value


def source_of(arguments: Any) -> str:
    """A call's arguments as text, whether they came as text or as an object."""
    if isinstance(arguments, str | None):
        return arguments or ""
    return dumps(arguments).decode()


def text_of(content: Any) -> str:
    """The text of a string, or of a list of parts."""
    if isinstance(content, str):
        return content
    texts = (string(part.get("text") or part.get("refusal")) for part in objects(content))
    return "\n\n".join(filter(None, texts))


def with_text(
    message: Json, text: str, part_type: str = "text", key: str = "content", *, first: bool
) -> Json:
    """A copy, with `text` before or after its own."""
    content = message.get(key)
    if isinstance(content, list):
        part = {"type": part_type, "text": text}
        return message | {key: [part, *content] if first else [*content, part]}
    pieces = [text, string(content)] if first else [string(content), text]
    return message | {key: "\n\n".join(pieces)}


def tool_name(tool: Json) -> str:
    """A tool of the provider's own design may have only a type."""
    named = string(mapping(tool.get("function") or tool.get("custom") or tool).get("name"))
    kind = tool_kind(tool).replace("computer_use", "computer")
    return named or string(tool.get("server_label")) or kind


def tool_of(name: str, declared: Json, schema_key: str = "parameters") -> Tool:
    """No API defines `annotations`, but a client that bridges MCP may leave them in."""
    schema, annotations = mapping(declared.get(schema_key)), mapping(declared.get("annotations"))
    return Tool(name, string(declared.get("description")), schema, annotations)


def redacted(value: Any, rewrite: Callable[[str], str]) -> Any:
    """A copy, with the model's own turns left as they are but for their calls' arguments."""
    if isinstance(value, list):
        return [redacted(item, rewrite) for item in value]
    if isinstance(value, dict):
        own = value.get("role") == "assistant" or string(value.get("type")).endswith("_call")
        if own:
            return _in_calls(value, rewrite)
        return {key: redacted(item, rewrite) for key, item in value.items()}
    return rewrite(value) if isinstance(value, str) else value


def _in_calls(value: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_in_calls(item, rewrite) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: (_in_arguments if key in _ARGUMENTS else _in_calls)(item, rewrite)
        for key, item in value.items()
    }


def _in_arguments(value: Any, rewrite: Callable[[str], str]) -> Any:
    """JSON text is opened, since a client may have escaped it in its own way."""
    try:
        opened = loads(value) if isinstance(value, str) else value
    except ValueError:
        return rewrite(value)
    changed = map_strings(opened, rewrite)
    if changed == opened:
        return value
    return dumps(changed).decode() if isinstance(value, str) else changed


def has_more_than_text(content: Any) -> bool:
    return isinstance(content, dict) or any(
        "text" not in part and "stdout" not in part for part in objects(content)
    )


def tool_kind(tool: Json) -> str:
    """A tool's type without its edition: `web_search` for `web_search_20250305`."""
    return _DATED.sub("", string(tool.get("type")), count=1)


def may_be_a_call(item: Json) -> bool:
    """For a type that we do not know. Its last word says what it is, as in `shell_call`."""
    noun = string(item.get("type")).rpartition("_")[2]
    return noun in _CALL_NOUNS or not _CALL_FIELDS.isdisjoint(item)


def add_usage(total: Any, more: Any) -> Any:
    """Sum two usage objects, at any depth."""
    if total and isinstance(total, dict) and isinstance(more, dict):
        return total | {key: add_usage(total.get(key), value) for key, value in more.items()}
    if type(total) in (int, float) and type(more) in (int, float):
        return total + more
    return total if more is None else more


def tokens_reported(embeddings: bytes) -> int:
    """Read from the ends of the reply, to spare parsing megabytes of vectors."""
    found = re.search(rb'"prompt_tokens":\s*(\d{1,9})', embeddings[:512] + embeddings[-512:])
    return int(found[1]) if found else 0
