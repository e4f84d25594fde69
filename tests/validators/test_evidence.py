from copy import deepcopy
from dataclasses import replace
from datetime import date

from handrail_validators import CitationGuard, Context, Conversation, Turn, check_text
from handrail_validators.cache import Memo
from rig.offline import LIBRARY, tried

FILLER = Turn("system", "Be brief. " * 300)
STALE = "Staff must submit an expense claim within 90 days of the purchase"


def asking(memo, *texts):
    turns = [FILLER, *(Turn("user", text) for text in texts)]
    return Context(Conversation(turns), LIBRARY.scope(), memo=memo)


def test_only_the_new_part_of_a_transcript_is_read_and_never_for_another_tenant():
    memo, read = Memo(), []
    asking(memo, "one").read_evidence(read.append)
    asking(memo, "one", "two").read_evidence(read.append)
    assert read == [FILLER.text, "one", "two"]
    replace(asking(memo, "one"), salt=b"another").read_evidence(read.append)
    assert read[3:] == [FILLER.text, "one"]


def test_what_is_stale_is_remembered_for_one_scope_only():
    now = asking(Memo(), STALE)
    [(_, version)] = now.stale_in(STALE)
    old = next(document for document in LIBRARY.documents if str(document) == version)
    assert "90 days" not in now.evidence
    assert "90 days" in replace(now, scope=LIBRARY.scope(date.max, {old.id: old.version})).evidence


def test_a_later_heading_gives_its_scale_to_a_message_that_was_read_before():
    memo, answer, sourced = Memo(), "Sales were $4,731,000.", {"figures": "sourced"}
    before = tried(answer, asking(memo, "Sales: 4,731"), arithmetic=sourced)
    after = tried(answer, asking(memo, "Sales: 4,731", "All in thousands."), arithmetic=sourced)
    assert (before.receipt.verdict, after.receipt.verdict) == ("flagged", "pass")


def test_stale_text_is_found_all_through_a_long_message():
    assert len(asking(None).stale_in(f"{STALE}.\n\n" * 3000)) == 3000


def test_contexts_can_be_copied_and_compared():
    check_text("See [expense-policy §3.2].", CitationGuard(used := Context(scope=LIBRARY.scope())))
    assert deepcopy(used) == used == Context(scope=LIBRARY.scope())
