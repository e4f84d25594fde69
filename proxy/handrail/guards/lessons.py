"""Reports in `lessons` the ids of those that it quoted."""

from collections.abc import Iterator, Sequence
from functools import partial

from pydantic import Field

from handrail.guards.checks import OnRequest
from handrail.guards.guard import Guard, Needs, Part


class Lessons(Guard):
    """Remembers refused calls and reported outcomes, and quotes the most similar in prompts."""

    count: int = Field(4, ge=1, le=20)
    shared: bool = False
    """Whether a key gets the lessons of the tenant's other keys."""

    def set_up(self, others: Sequence[Guard]) -> Iterator[Part]:
        from handrail_validators.agents.lessons import recall

        yield Needs(lessons="shared" if self.shared else "own")
        yield OnRequest(partial(recall, count=self.count))
