"""Runs a scorer, and fails if any of its figures is below the one in floors.txt."""

import re
import subprocess
import sys
from pathlib import Path


def figures(text: str) -> dict[str, float]:
    """From lines such as `citations: stripped 55/55, kept 55/55`."""
    return {
        f"{suite}, {name.strip()}": int(passed) / int(count)
        for suite, rest in re.findall(r"(?m)^(\w+): (.*)", text)
        for name, passed, count in re.findall(r"([a-z][a-z -]*) (\d+)/(\d+)", rest)
    }


scored = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True).stdout
print(scored, end="")
now, floors = figures(scored), figures(Path(__file__).with_name("floors.txt").read_text())
fallen = [name for name, floor in floors.items() if now.get(name, 0) < floor]
sys.exit(f"Below its floor: {'; '.join(fallen)}" if fallen or not floors else 0)
