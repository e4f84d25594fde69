"""Follows whether an answer is open about citing a version that is not in force."""

from collections.abc import Sequence

from handrail_validators.citations.model import Reference
from handrail_validators.documents.document import Document
from handrail_validators.guards import Context
from handrail_validators.lazy import cached_property
from handrail_validators.text.stance import compares_versions


class Versions:
    def __init__(self, context: Context, heard: Sequence[str]) -> None:
        """`heard` grows with the answer's sentences."""
        self._context, self._heard, self._read = context, heard, 0
        self._is_open = False
        self._old: set[str] = set()
        self._current: set[str] = set()
        """The ids of the documents that it has cited in an old version, and in the current one."""

    @property
    def are_compared(self) -> bool:
        """Whether the question or the answer so far speaks of another version, or cites both."""
        if self._context.scope.out_of_force and not self._is_open:
            said, self._read = self._heard[self._read :], len(self._heard)
            self._is_open = any(map(compares_versions, said))
        return self._is_open or self._is_asked_to_compare or bool(self._old & self._current)

    @property
    def awaits_comparison(self) -> bool:
        """An old version is cited, and the rest of the answer may yet show why."""
        return bool(self._old) and not self.are_compared

    def cite_current(self, reference: Reference, document: Document) -> None:
        if reference.version or reference.date:
            self._current.add(document.id)

    def cite_old(self, reference: Reference, document: Document, *, openly: bool) -> None:
        is_asked_for = (reference.version or reference.date) in self._context.conversation.question
        self._is_open = self._is_open or openly or is_asked_for
        self._old.add(document.id)

    @cached_property
    def _is_asked_to_compare(self) -> bool:
        return compares_versions(self._context.conversation.question)
