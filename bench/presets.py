"""The CPU that a request costs under each preset, as a multiple of a bare forwarder's.

Arguments choose rows by the start of their names. For `compliance`, REAL_DOCUMENTS names a folder
of files to import, and REAL_ANSWERS one whose `answers*.jsonl` have a `question`, the `text` of
an answer, and `"expect": "keep"` if that is right.
"""

import os
import sys
from pathlib import Path
from statistics import mean, median

from _answers import POOL, answer, real_cases
from _load import Target, load
from _peers import forwarder
from _rig import AS_DEPLOYED, Bed
from _timing import finish, report

ROUNDS = 5
SHORT_ROUNDS, SHORT = 20, 500
"""A machine's speed drifts within seconds, so each ratio is of runs that are close in time."""
ROWS = {
    "none": ("", 2.5),
    "coding-agent": ("extends: coding-agent", 4.5),
    "three-guards": (AS_DEPLOYED, 4.5),
}

TURNS, RECENT, PROMPT = 360, 4, 211_000


def is_chosen(name: str) -> bool:
    return name.startswith(tuple(sys.argv[1:]) or "")


def scripted(bed: Bed, bare: Target, names: list[str]) -> None:
    targets = {"forwarder": bare}
    targets |= {name: Target(bed.handrail, {"Authorization": f"Bearer {name}"}) for name in names}
    for target in targets.values():
        load(target, 32, requests=POOL)
    rounds = [
        {name: load(target, 32, requests=SHORT).cpu_ms for name, target in targets.items()}
        for _ in range(SHORT_ROUNDS)
    ]
    report("Bare forwarder", median(each["forwarder"] for each in rounds), "ms")
    for name in names:
        report(name, median(each[name] for each in rounds), "ms")
        ratio = median(each[name] / each["forwarder"] for each in rounds)
        report(f"  {name}", ratio, "times the forwarder", ROWS[name][1])


def compliance(bed: Bed, bare: Target) -> None:
    """With the default embedding model. Each round asks every question once."""
    documents = Path(os.environ["REAL_DOCUMENTS"]).resolve()
    server = bed.start_handrail("real", {"real": "extends: compliance"}, documents, embeds=True)
    target = Target(server, {"Authorization": "Bearer real"})

    def cost(*history: dict[str, str], requests: int = len(real_cases())) -> float:
        return load(target, 4, requests=requests, model="real", history=history).cpu_ms

    first = cost()
    rounds = [(cost(), load(bare, 32, requests=SHORT).cpu_ms) for _ in range(SHORT_ROUNDS)]
    report("compliance", median(own for own, _ in rounds), "ms")
    report("  compliance", median(own / least for own, least in rounds), "times the forwarder", 60)
    report("  in the first round, while passages are first read", first, "ms")
    roles = ("user", "assistant")
    firsts = []
    for start in range(0, ROUNDS * TURNS, TURNS):
        transcript = [{"role": roles[n % 2], "content": answer(start + n)} for n in range(TURNS)]
        firsts.append(cost(*transcript, requests=1))
    size = sum(len(turn["content"]) for turn in transcript) // 1000
    new = median(firsts)
    pairs = [(cost(*transcript), cost(*transcript[-RECENT:])) for _ in range(ROUNDS)]
    whole, recent = map(median, zip(*pairs, strict=True))
    report(f"  with a transcript of {size} kB that is new", new, "ms")
    report("    resent", whole, "ms")
    report(f"    only its last {RECENT} messages, from which retrieval searches", recent, "ms")
    rest = median(whole - recent for whole, recent in pairs)
    report("    the rest, which is to cost next to nothing", rest, "ms", 10)
    prompts = (answer(n, PROMPT // 5)[:PROMPT] for n in range(len(real_cases())))
    costs = [cost({"role": "system", "content": prompt}, requests=1) for prompt in prompts]
    report(f"  with a new prompt of {PROMPT // 1000} kB", mean(costs), "ms")


chosen = list(filter(is_chosen, ROWS))
with Bed({name: ROWS[name][0] for name in reversed(chosen or [*ROWS])}) as bed:
    bare = forwarder(bed)
    load(Target(bed.upstream), 8, requests=POOL)
    if chosen:
        scripted(bed, bare, chosen)
    if is_chosen("compliance"):
        if {"REAL_DOCUMENTS", "REAL_ANSWERS"} <= os.environ.keys():
            compliance(bed, bare)
        else:
            print("compliance: not measured, since REAL_DOCUMENTS or REAL_ANSWERS names no folder.")
finish()
