"""The only code that knows a wire format. Each dialect maps one API to the gate's events."""

from handrail.dialects.chat import CHAT

DIALECTS = (CHAT,)
