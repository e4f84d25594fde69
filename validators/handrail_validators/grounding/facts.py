"""What a sentence commits to: its figures, identifiers, and how binding it is."""

import re
from dataclasses import dataclass
from functools import lru_cache

from handrail_validators.documents.words import terms
from handrail_validators.grounding.quantities import Quantity, quantities
from handrail_validators.text.stance import forces, is_negated

_IDENTIFIER = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\b[A-Z]{2,}[ -]\d+(?:[-.]\d+)+\w*")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\w*")


@dataclass(frozen=True, slots=True)
class Facts:
    terms: frozenset[str]
    quantities: frozenset[Quantity]
    identifiers: frozenset[str]
    forces: frozenset[str]
    negated: bool
    names: frozenset[str]
    """Words with a capital in mid-sentence."""

    def differences(self, other: "Facts") -> list[str]:
        names = {"quantities": "figure", "identifiers": "identifier", "forces": "obligation"}
        names["negated"] = "negation"
        return [name for key, name in names.items() if getattr(self, key) != getattr(other, key)]


@lru_cache(maxsize=20_000)
def facts_of(sentence: str) -> Facts:
    return Facts(
        frozenset(term for term in terms(sentence) if not term[0].isdigit()),
        frozenset(quantities(sentence)),
        frozenset(found.lower() for found in _IDENTIFIER.findall(sentence)),
        forces(sentence),
        is_negated(sentence),
        frozenset(_NAME.findall(sentence)),
    )


def likeness(one: Facts, other: Facts) -> float:
    return len(one.terms & other.terms) / max(1, len(one.terms | other.terms))
