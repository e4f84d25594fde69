"""Whether time stays linear on text that repeats one awkward piece. No command is ever run."""

import json
from collections.abc import Callable
from datetime import date
from functools import partial

from _answers import DOCUMENTS
from _timing import finish, milliseconds, report

from handrail.dialects.sse import SseDecoder
from handrail.gate.events import Call, Text
from handrail.ingest.reading import convert, make_document
from handrail.offline.run import try_answer
from handrail.policy.model import Profile
from handrail_validators import Context, Conversation, Document, Library, ToolCall, Turn

SMALL, FACTOR = 12_000, 8
PIECES = [
    *' \n1aA([{"`*#>|\\-.§$<',
    *(
        "1,",
        "1 ",
        "1 + ",
        "1 = ",
        "A ",
        "a-",
        "a. ",
        "A. B",
        "- a: 1\n",
        "| 1 | 2 |\n",
        "> a b\n",
        "# 1 a\n",
    ),
    *(
        "2 + 2 = 5. ",
        "[a-b §1] ",
        "[1] ",
        "Section 1 of ",
        "$7,301. ",
        "one ",
        "<tool_call>",
        "<execute_command>",
    ),
    *(
        "sk-",
        "password: ",
        "4539 ",
        "DE44 ",
        "card 4539\n",
        "-----BEGIN PRIVATE KEY-----\n",
        "curl ",
        "://a:",
    ),
    *('{"a":', '["a",', "rm a; ", "a | ", "$(a) ", "SELECT 1; ", "DELETE FROM a; "),
]
LIBRARY = Library(make_document(*convert(p.name, p.read_bytes())) for p in DOCUMENTS.glob("*.md"))
PROFILE = Profile.model_validate(
    {"citations": {}, "arithmetic": {"figures": "sourced"}, "secrets": {}, "loops": {}}
    | {"grounding": {"on_ungrounded": "flag"}, "actions": {"text_calls": "fenced"}}
)


def judge(question: str, said: Text | Call) -> None:
    try_answer(PROFILE, Context(Conversation([Turn("user", question)]), LIBRARY.scope()), [said])


READERS: dict[str, Callable[[str], object]] = {
    "an answer": lambda text: judge("", Text(text)),
    "a question": lambda text: judge(text, Text("It costs $5 [1], so 2 + 2 = 5 [fake-manual §1].")),
    "a command": lambda text: judge(
        "", Call(ToolCall("bash", json.dumps({"command": text})), None)
    ),
    "a query": lambda text: judge("", Call(ToolCall("sql", json.dumps({"query": text})), None)),
    "a document": lambda text: Library().updated([Document("d", "D", "1", date.min, text)]),
    "a stream": lambda text: SseDecoder().feed(text.encode()),
}


def growth(read: Callable[[str], object], piece: str) -> float:
    """Times under a few milliseconds are noise, so they count as that."""
    small, large = (piece * (size // len(piece)) for size in (SMALL, SMALL * FACTOR))
    ratios: list[float] = []
    while len(ratios) < 3 and min(ratios, default=2 * FACTOR) > 1.25 * FACTOR:
        ratios.append(
            milliseconds(partial(read, large)) / max(5, milliseconds(partial(read, small)))
        )
    return min(ratios)


for name, read in READERS.items():
    ratios = {piece: growth(read, piece) for piece in PIECES}
    worst = max(ratios, key=ratios.__getitem__)
    report(
        f"{FACTOR} times the size of {name}, at worst {worst!r}", ratios[worst], "times", 2 * FACTOR
    )
finish()
