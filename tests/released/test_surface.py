"""Nothing that release c959a1e made public may go. Its receipts are pinned in test_store.py."""

import json
from pathlib import Path

import pytest

from released import surface

RELEASED = json.loads(Path(__file__).with_name("surface.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("part", surface.PARTS)
def test_nothing_has_gone(part):
    assert RELEASED[part]
    assert sorted(set(RELEASED[part]) - set(surface.PARTS[part]())) == []


def test_no_released_command_demands_more():
    new = set(surface.command_demands()) - set(RELEASED["command demands"])
    assert [demand for demand in new if demand.partition(":")[0] in RELEASED["commands"]] == []


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_a_signature_accepts_what_it_did(name):
    signature, parameters = surface.signatures()[name], RELEASED["signatures"][name]
    by_place = [given["name"] for given in parameters if given["kind"] != "KEYWORD_ONLY"]
    assert list(signature.bind_partial(*by_place).arguments) == by_place
    signature.bind(**{given["name"]: None for given in parameters})
    signature.bind(**{given["name"]: None for given in parameters if given["required"]})


def test_codes_that_the_source_does_not_prove_are_raised(home):
    done = home.run("policy", "test", Path(__file__).with_name("codes.yaml"))
    assert done.stdout.endswith(" passed, 0 failed.\n"), done.stdout + done.stderr
