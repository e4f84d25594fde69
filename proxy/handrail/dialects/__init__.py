"""The only code that knows a wire format. Each dialect maps one API to the gate's events."""

from handrail.dialects.chat import CHAT
from handrail.dialects.messages import MESSAGES
from handrail.dialects.responses import RESPONSES

__all__ = ["CHAT", "DIALECTS", "MESSAGES", "RESPONSES"]

DIALECTS = (CHAT, RESPONSES, MESSAGES)
