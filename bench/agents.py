"""What the `coding-agent` preset adds to a request with a long transcript. No command is run."""

import json
from functools import partial

from _rig import Bed
from _timing import finish, milliseconds, percentile, report

TURNS, SIZE = 200, 500_000
OUTPUT = "src/billing/invoice.py:{n}:    total = sum(line.amount for line in lines)  # {n}\n"
REPLIES = {
    "a call that needs no history": "git status --short",
    "a deletion, which does": "rm src/billing/old_{n}.py",
}


def step(n: int) -> list[dict[str, object]]:
    commands = [f"grep -rn total_{n} src | head -40", f"mkdir out/{n} && cp src/a.py out/{n}/"]
    function = {"name": "bash", "arguments": json.dumps({"command": commands[n % 2]})}
    call = {"id": f"call_{n}", "type": "function", "function": function}
    result = (OUTPUT.format(n=n) * 40)[: SIZE // TURNS - 280]
    return [
        {"role": "assistant", "content": "Looking further.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": f"call_{n}", "content": result},
    ]


def body(command: str, n: int) -> bytes:
    """The last step is new each time, as it is for a working agent."""
    turns = [turn for earlier in (*range(TURNS - 1), 1000 + n) for turn in step(earlier)]
    asked = {"role": "user", "content": "Mend the invoice totals."}
    model = f"call:{command.format(n=n)}"
    return json.dumps({"model": model, "messages": [asked, *turns]}).encode()


with Bed({"bare": "", "agent": "extends: coding-agent"}) as bed:
    for name, command in REPLIES.items():
        times: dict[str, list[float]] = {"direct": [], "bare": [], "agent": []}
        for n in range(120):
            sent = body(command, n)
            for way, taken in times.items():
                taken.append(milliseconds(partial(bed.ask, way, sent, b'"tool_calls"')))
        direct, bare, agent = (percentile(taken[20:], 50) for taken in times.values())
        print(f"{TURNS} turns, {len(sent) / 1000:.0f} KB, {name}")
        report("  the preset, over no guards", agent - bare, "ms", 10)
        report("  Handrail with the preset, over no proxy", agent - direct, "ms")
finish()
