"""OpenAI's Chat Completions, and the providers that imitate it."""

from handrail.dialects.chat.body import assemble, explode
from handrail.dialects.chat.reader import ChatReader
from handrail.dialects.chat.request import ChatRequest
from handrail.dialects.chat.writer import ChatWriter
from handrail.dialects.dialect import Dialect
from handrail.dialects.error_shapes import openai_error
from handrail.dialects.sse import encode

CHAT = Dialect(
    name="chat",
    path="/chat/completions",
    api="openai",
    request=ChatRequest,
    reader=ChatReader,
    writer=ChatWriter,
    explode=explode,
    assemble=assemble,
    encode=encode,
    error=openai_error,
    terminator=b"data: [DONE]\n\n",
)
