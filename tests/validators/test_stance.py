import pytest

from handrail_validators.text.stance import forces, is_negated


@pytest.mark.parametrize(
    ("sentence", "force", "negated"),
    [
        ("Staff shall keep receipts.", {"must"}, False),
        ("A second quote is recommended.", {"should"}, False),
        ("A second quote is not required.", {"may"}, True),
        ("Gifts are prohibited.", {"must"}, True),
        ("Fees aren’t refunded.", set(), True),
        ("Notice is given in writing.", set(), False),
    ],
)
def test_a_sentence_has_a_force_and_may_be_negated(sentence, force, negated):
    assert (forces(sentence), is_negated(sentence)) == (force, negated)
