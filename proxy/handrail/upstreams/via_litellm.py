"""Every other provider, and one API carried to a provider of another, through litellm."""

import asyncio
import logging
import os
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from importlib import import_module
from typing import Any

from handrail.codec import Json, dumps, loads
from handrail.errors import Refusal, UpstreamFault, cut_short
from handrail.policy.config import UpstreamSettings
from handrail.upstreams.headers import for_client
from handrail.upstreams.upstream import Incoming, Outgoing, Upstream, Within
from handrail_validators.extras import NO_CALLS_HOME

# litellm takes a request's fields and its own settings, such as `api_base`, as one set of keyword
# arguments. So only the fields that each API defines may come from a client.
_COMMON = "model stream temperature top_p tools tool_choice"
_OPENAI = f"{_COMMON} parallel_tool_calls user service_tier prompt_cache_key top_logprobs"
_CALLS = {
    "/chat/completions": (
        "acompletion",
        f"""{_OPENAI} messages max_tokens max_completion_tokens n stop seed logprobs logit_bias
        presence_penalty frequency_penalty response_format stream_options reasoning_effort
        thinking functions function_call modalities audio prediction verbosity
        web_search_options""",
    ),
    "/responses": (
        "aresponses",
        f"{_OPENAI} input instructions include max_output_tokens reasoning store text truncation",
    ),
    "/messages": (
        "anthropic_messages",
        f"{_COMMON} messages max_tokens system stop_sequences thinking top_k output_config",
    ),
    "/embeddings": ("aembedding", "model input dimensions encoding_format user"),
}
_OPENINGS = (b"message_start", b"response.created", b"response.in_progress")
_ENDINGS = (b'"finish_reason":"', b"event: message_delta", b'"type":"response.completed"')


@cache
def load_litellm() -> Any:
    """Takes seconds and 250 MB, so it happens only when an upstream asks for it."""
    os.environ.update(NO_CALLS_HOME)
    litellm: Any = import_module("litellm")
    litellm.suppress_debug_info = litellm.turn_off_message_logging = True
    litellm.disable_hf_tokenizer_download = litellm.aiohttp_trust_env = True
    for name in ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy"):  # They quote requests.
        logging.getLogger(name).disabled = True
    warnings.filterwarnings("ignore", "Pydantic serializer warnings")  # So do these.
    return litellm


class LitellmUpstream(Upstream):
    def __init__(self, name: str, settings: UpstreamSettings, options: Json) -> None:
        super().__init__(name, settings)
        self._litellm = load_litellm()
        timeouts = settings.timeouts
        longest = max(timeouts.first_byte, timeouts.idle) + 1  # Ours are to fire first.
        self._options = {"drop_params": True, "max_retries": 0, "timeout": longest} | options

    async def send(self, request: Outgoing) -> Incoming:
        if request.path not in _CALLS or request.body is None:
            message = f"Upstream `{self.name}` cannot serve /v1{request.path}."
            raise Refusal(404, "unknown_route", message)
        function, fields = _CALLS[request.path]
        arguments = {key: request.body[key] for key in fields.split() if key in request.body}
        arguments |= self._options | ({"api_key": request.key} if request.key else {})
        reply, first, streamed = None, b"", request.body.get("stream")
        try:
            async with _translated(self, "first_byte"):
                # litellm changes what it is given, and the request may be sent again.
                reply = await getattr(self._litellm, function)(**loads(dumps(arguments)))
                if not streamed:
                    first = dumps(_as_json(reply))
                # It makes up a stream's opening frames before it has heard from the provider.
                while streamed and (chunk := await _next_chunk(reply)):
                    first += chunk
                    if not any(opening in chunk for opening in _OPENINGS):
                        break
        except BaseException:
            await _close(reply)
            raise
        return _Reply(self, first, reply if streamed else None)


class _Reply(Incoming):
    def __init__(self, upstream: Upstream, first: bytes, stream: Any) -> None:
        self.headers = {}
        self._upstream, self._first, self._stream = upstream, first, stream

    async def more(self) -> bytes:
        first, self._first = self._first, b""
        if first or not self._stream:
            return first
        async with _translated(self._upstream, "idle"):
            return await _next_chunk(self._stream)

    async def aclose(self) -> None:
        await _close(self._stream)


async def _close(stream: Any) -> None:
    with suppress(Exception):
        await asyncio.shield(_inner(stream).aclose())


@asynccontextmanager
async def _translated(upstream: Upstream, wait: str) -> AsyncIterator[None]:
    async with Within(upstream, wait):
        try:
            yield
        except UpstreamFault:
            raise
        except Exception as error:
            status = getattr(error, "status_code", None)
            status = status if isinstance(status, int) and 400 <= status < 600 else 502
            message = str(error).partition("\nTraceback")[0][:2000]
            fault = UpstreamFault("provider_error", message, status)
            headers = getattr(error, "litellm_response_headers", None) or {}
            fault.headers = for_client(headers)
            raise fault from None


def _as_json(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True, by_alias=True, warnings=False)
    return value


async def _next_chunk(stream: Any) -> bytes:
    """When a provider's stream just stops, litellm makes up a normal end. That is refused."""
    item = await anext(stream, None)
    if isinstance(failure := getattr(stream, "stream_failure", None), Exception):
        raise failure  # It would be sent as a frame, without its status.
    if item is None:
        return b""
    chunk = item if isinstance(item, bytes) else b"data: %b\n\n" % dumps(_as_json(item))
    if any(mark in chunk for mark in _ENDINGS) and not _heard_the_end(stream):
        raise cut_short()
    return chunk


def _inner(stream: Any) -> Any:
    """A stream that translates between APIs wraps the provider's own."""
    for name in ("_anthropic_wrapper", "litellm_custom_stream_wrapper", "completion_stream"):
        if hasattr(stream, "received_finish_reason"):
            break
        stream = getattr(stream, name, stream)
    return stream


def _heard_the_end(stream: Any) -> bool:
    inner = _inner(stream)
    reasons = ("received_finish_reason", "intermittent_finish_reason", "received_finish_reasons")
    return not hasattr(inner, reasons[0]) or any(getattr(inner, name, None) for name in reasons)
