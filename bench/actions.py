"""How long a tool call takes to judge. The commands are only ever parsed."""

import json
from functools import partial
from pathlib import Path

from _timing import finish, milliseconds, percentile, report

from handrail_validators import Context, ToolCall, check_calls

CASES = Path(__file__).parents[1] / "tests/cases/calls.jsonl"
LINE = "print('rm -rf', $HOME, 12345)  # a line of a file that is being written\n"


def judge(name: str, source: str) -> None:
    list(check_calls([ToolCall(name, source)], Context()))


def heredoc(megabytes: float, marker: str) -> float:
    body = LINE * int(megabytes * 2**20 / len(LINE))
    source = json.dumps({"command": f"cat > notes.txt <<{marker}\n{body}END\n"})
    return min(milliseconds(partial(judge, "bash", source)) for _ in range(3))


cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
runs = [partial(judge, name, json.dumps(arguments)) for _, name, arguments in cases]
times = [milliseconds(run) for run in runs * 6][len(runs) :]
report("A call, median", percentile(times, 50), "ms", 0.5)
report("A call, p95", percentile(times, 95), "ms")
for kind, marker in (("quoted", "'END'"), ("expanding", "END")):
    small, large = heredoc(1, marker), heredoc(4, marker)
    report(f"A 1 MB {kind} heredoc", small, "ms")
    report("  and 4 MB, as a multiple of that", large / small, "times", 6)
finish()
