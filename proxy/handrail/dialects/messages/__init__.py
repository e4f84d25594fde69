"""Anthropic's Messages."""

from handrail.dialects.dialect import Dialect
from handrail.dialects.error_shapes import anthropic_error
from handrail.dialects.messages.body import assemble, explode
from handrail.dialects.messages.reader import MessagesReader
from handrail.dialects.messages.request import MessagesRequest
from handrail.dialects.messages.writer import MessagesWriter
from handrail.dialects.sse import encode_named

MESSAGES = Dialect(
    name="messages",
    path="/messages",
    api="anthropic",
    request=MessagesRequest,
    reader=MessagesReader,
    writer=MessagesWriter,
    explode=explode,
    assemble=assemble,
    encode=encode_named,
    error=anthropic_error,
)
