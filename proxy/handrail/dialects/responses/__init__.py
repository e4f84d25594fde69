"""OpenAI's Responses."""

from handrail.dialects.dialect import Dialect
from handrail.dialects.error_shapes import openai_error
from handrail.dialects.responses.body import assemble, explode
from handrail.dialects.responses.reader import ResponsesReader
from handrail.dialects.responses.request import ResponsesRequest
from handrail.dialects.responses.writer import ResponsesWriter
from handrail.dialects.sse import encode_named

RESPONSES = Dialect(
    name="responses",
    path="/responses",
    api="openai",
    request=ResponsesRequest,
    reader=ResponsesReader,
    writer=ResponsesWriter,
    explode=explode,
    assemble=assemble,
    encode=encode_named,
    error=openai_error,
)
