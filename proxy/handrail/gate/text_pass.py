"""One text on its way past the checks that read text."""

from handrail.gate.referee import Pausing, Referee
from handrail.guards.checks import OnText
from handrail_validators.guards import Context, TextGuard
from handrail_validators.text.segment import Segment
from handrail_validators.text.segmenter import Segmenter

_SLICE = 16_384
"""Text is cut up this much at a time. More segments at once make garbage collection pause."""


class TextPass:
    def __init__(self, checks: list[OnText], context: Context, referee: Referee) -> None:
        self._checks, self._context, self._referee = checks, context, referee
        self._segmenter = Segmenter()
        self._pieces: list[str] = []
        self._started = False
        self._flowing: list[tuple[OnText, TextGuard]] = []
        self._at_the_end: list[tuple[OnText, TextGuard]] = []

    @property
    def settled(self) -> int:
        """Where the unfinished sentence starts."""
        return self._segmenter.settled

    @property
    def horizon(self) -> int:
        """The lowest offset that a guard may still edit."""
        horizon = self._segmenter.settled
        for check, reader in self._flowing:
            if not check.enforced or check in self._referee.failed:
                continue
            try:
                held_from = reader.held_from
                if held_from is not None:
                    horizon = min(horizon, held_from)
            except Exception as error:
                self._referee.fail(check, error)
        return 0 if self._referee.objections else horizon

    def feed(self, text: str) -> None:
        if text and not self._started:
            self._start()
        if self._at_the_end:
            self._pieces.append(text)
        if self._checks:
            for at in range(0, len(text), _SLICE):
                self._referee.read(self._flowing, self._segmenter.feed(text[at : at + _SLICE]))

    def end_passage(self) -> None:
        self._referee.read(self._flowing, self._segmenter.flush())

    def finish(self) -> Pausing[None]:
        if not self._started:
            return
        self.end_passage()
        if self._at_the_end:
            self._referee.read(self._at_the_end, [Segment("".join(self._pieces))])
        for check, reader in (*self._flowing, *self._at_the_end):
            self._referee.flush(check, reader)
        yield from self._referee.finish_jobs()

    def _start(self) -> None:
        self._started = True
        for check in self._checks:
            reader = self._referee.timed(check, self._reader_of, check)
            if reader is not None:
                readers = self._at_the_end if check.whole else self._flowing
                readers.append((check, reader))

    def _reader_of(self, check: OnText) -> TextGuard:
        reader = check.run(self._context)
        _ = reader.held_from, reader.feed, reader.flush  # Fail now if one is missing.
        return reader
