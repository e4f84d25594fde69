"""BM25 ranking of passages."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from handrail_validators.documents.document import Document, Passage
from handrail_validators.documents.words import terms

_K1, _B = 1.2, 0.75


class KeywordIndex:
    """Indexes each passage together with its document's title and its headings."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        counts = [Counter(terms(_searchable(passage))) for passage in passages]
        average = sum(count.total() for count in counts) / max(1, len(counts)) or 1
        postings: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
        for number, count in enumerate(counts):
            norm = _K1 * (1 - _B + _B * count.total() / average)
            for term, times in count.items():
                postings[term].append((number, times * (_K1 + 1) / (times + norm)))
        self._postings = dict(postings)

    def weight(self, term: str) -> float:
        """How rare a term is; 0 if no passage has it."""
        holders = len(self._postings.get(term, ()))
        return holders and math.log(1 + (len(self._passages) - holders + 0.5) / (holders + 0.5))

    def search(
        self, query: Iterable[str], among: Callable[[Document], bool], limit: int
    ) -> list[Passage]:
        scores: defaultdict[int, float] = defaultdict(float)
        for term in dict.fromkeys(query):
            weight = self.weight(term)
            for number, frequency in self._postings.get(term, ()):
                scores[number] += weight * frequency
        eligible = (number for number in scores if among(self._passages[number].document))
        return [self._passages[n] for n in heapq.nlargest(limit, eligible, key=scores.__getitem__)]


def _searchable(passage: Passage) -> str:
    section = passage.section
    return " ".join([passage.document.title, *section.parents[-1:], section.heading, passage.text])
