import doctest

import handrail.guards
import handrail_validators
from rig.home import ROOT


def test_the_public_names_are_these_and_each_is_documented():
    names = """ArithmeticGuard CitationGuard Context Conversation Document Edit Finding
    GroundingGuard Library Redaction Rewrite Segment TextGuard ToolCall Turn apply_edits check_calls
    check_text"""
    assert handrail_validators.__all__ == names.split()
    page = (ROOT / "docs/library.md").read_text(encoding="utf-8")
    assert all(getattr(handrail_validators, name) and f"`{name}" in page for name in names.split())


def test_a_guard_is_written_with_these():
    assert handrail.guards.__all__ == ["Guard", "OnRequest", "OnText", "OnTurn"]


def test_the_examples_in_the_manual_run():
    page = str(ROOT / "docs/library.md")
    result = doctest.testfile(page, module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed
