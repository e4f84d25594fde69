"""What the scripted upstream says: 300-word answers that all differ, and some tool calls."""

import json
import os
import random
import re
from functools import cache
from pathlib import Path

DOCUMENTS = Path(__file__).parents[1] / "proxy/handrail/demo/documents"
POOL = 2000
WORDS = {"long": 3000, "huge": 1_000_000, "vast": 1_310_000}

_WORDS = re.findall(r"\b[a-z]{2,}\b", (DOCUMENTS / "expense-policy-2.md").read_text("utf-8"))
_CITATIONS = ["[expense-policy §3.2]", "(Audit Manual, section 4.2)", "[audit-manual@3.1 §4.2]"]
_COMMANDS = [
    "grep -rn total_{0} src | head -40",
    "git diff HEAD~{0} --stat",
    "cd services/api{0} && pytest -q -x",
    "sed -n '{0},+40p' src/billing/invoice.py",
]


def command(number: int) -> str | None:
    """Every fifth reply is a call."""
    return None if number % 5 else _COMMANDS[number // 5 % len(_COMMANDS)].format(number)


def answer(number: int, words: int = 300) -> str:
    """With three citations and three equations for each 300 words. All are right."""
    draw, sentences, count = random.Random(number), [], 0
    while count < words:
        a, b, turn = draw.randrange(100, 90_000), draw.randrange(2, 99), len(sentences) % 6
        sums = [f"${a:,} × {b} = ${a * b:,}", f"{b}% of ${a:,} = ${a * b / 100:,.2f}"]
        sums += [f"({a} + {b}) / 4 = {(a + b) / 4:.2f}"]
        ending = {1: f" {draw.choice(_CITATIONS)}", 4: f", so {draw.choice(sums)}"}.get(turn, "")
        sentence = " ".join(draw.choices(_WORDS, k=draw.randrange(11, 20))).capitalize() + ending
        sentences.append(sentence + (".\n\n" if turn == 5 else ". "))
        count += len(sentence.split())
    return "".join(sentences).rstrip()


@cache
def real_cases() -> list[dict[str, str]]:
    """Each has a `question`, and the `text` of a right answer."""
    paths = sorted(Path(os.environ["REAL_ANSWERS"]).glob("answers*.jsonl"))
    cases = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    return [case for case in cases if case["expect"] == "keep"]


def tokens(text: str) -> list[str]:
    return re.findall(r"\s*\S+", text)
