import pytest

from handrail_validators.text.stance import compares_versions, forces, is_negated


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


@pytest.mark.parametrize(
    ("text", "compares"),
    [
        ("What changed in the new travel policy?", True),
        ("The old travel policy had a cap.", True),
        ("The cap was raised from $150.", True),
        ("That rule was repealed.", True),
        ("The cap is $200.", False),
    ],
)
def test_a_text_may_compare_versions(text, compares):
    assert compares_versions(text) is compares
