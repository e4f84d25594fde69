"""Reports `other_version`, `unsupported_figure`, `wrong_section` and `several_sources` in the
answer, and `stale_passage` in the request.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

from handrail.guards.checks import OnRequest, OnText
from handrail.guards.guard import Guard, Lint, Needs, Part


class Grounding(Guard):
    """Finds claims that conflict with the document versions in force."""

    on_ungrounded: Literal["uncertain", "flag"] = "uncertain"
    single_source: bool = False
    """An answer that draws on two documents must cite or name both."""
    on_stale_passage: Literal["remove", "flag"] = "remove"
    """For text of a version out of force that the app itself put in the request."""

    def set_up(self, others: Sequence[Guard]) -> Iterator[Part]:
        from handrail_validators.grounding import GroundingGuard
        from handrail_validators.grounding.passages import find_stale_passages

        yield Needs(documents=True)
        yield OnRequest(find_stale_passages, self.on_stale_passage)
        yield OnText(partial(GroundingGuard, single_source=self.single_source), self.on_ungrounded)

    def lint(self) -> Iterator[Lint]:
        if self.single_source:
            yield Lint(
                "note",
                "`single_source` does not raise `unsupported_claim`. A claim that exact checks can "
                "neither confirm nor refute passes, and the receipt lists it as unchecked.",
            )
