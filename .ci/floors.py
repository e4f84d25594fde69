"""Runs a scorer on the suites in floors.txt, and fails if any figure is below its floor."""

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


held = Path(__file__).with_name("floors.txt").read_text()
suites = re.findall(r"(?m)^(\w+): ", held)
scored = subprocess.run([*sys.argv[1:], *suites], stdout=subprocess.PIPE, text=True).stdout
print(scored, end="")
now, floors = figures(scored), figures(held)
fallen = [name for name, floor in floors.items() if now.get(name, 0) < floor]
sys.exit(f"Below its floor: {'; '.join(fallen)}" if fallen or not floors else 0)
