"""Finds the ids of things that a provider keeps, such as files, in a request of any API."""

from collections.abc import Iterator
from typing import Any

from handrail.codec import Json

_ID_FIELDS = frozenset(
    "file_id file_ids vector_store_ids container container_id skill_id connector_id".split()
)
_HOLD_AN_ID = frozenset(["prompt", "container", "audio"])
_CLIENTS_OWN = frozenset(
    "parameters input_schema output_schema schema input_examples metadata arguments headers".split()
)


def provider_ids(body: Json) -> Iterator[tuple[str, str]]:
    """Pairs of a field and an id. A `file_id` in a schema or a call's arguments is only data."""
    pending: list[Any] = [body]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += [item for item in node if isinstance(item, dict)]
            continue
        for key, value in node.items():
            if key in _ID_FIELDS:
                listed = value if isinstance(value, list) else [value]
                yield from ((key, found) for found in listed if isinstance(found, str))
            if type(value) in (dict, list) and key not in _CLIENTS_OWN:
                if key in _HOLD_AN_ID and isinstance(value, dict) and value.get("id"):
                    yield key, str(value["id"])
                if key != "input" or node is body:
                    pending.append(value)
