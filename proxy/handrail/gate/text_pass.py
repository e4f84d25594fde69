"""One text on its way past the text guards."""

from handrail.gate.guards import Guard, Guards
from handrail.gate.judge import Judge, Pausing
from handrail_validators.guards import Context, TextGuard
from handrail_validators.text.segment import Segment
from handrail_validators.text.segmenter import Segmenter

_SLICE = 16_384
"""Segments that pile up make the garbage collector pause every thread."""


class Reading:
    def __init__(self, guards: Guards, context: Context, judge: Judge) -> None:
        self._guards, self._context, self._judge = guards, context, judge
        self._segmenter = Segmenter()
        self._pieces: list[str] = []
        self._started = False
        self._readers: list[tuple[Guard[object], TextGuard]] = []

    @property
    def settled(self) -> int:
        return self._segmenter.settled

    @property
    def horizon(self) -> int:
        """The lowest offset that a guard may still edit."""
        horizon = self._segmenter.settled
        for guard, reader in self._readers:
            if guard.enforced and guard not in self._judge.failed:
                try:
                    held = reader.held_from
                    horizon = horizon if held is None else min(horizon, held)
                except Exception as error:
                    self._judge.fail(guard, error)
        return 0 if self._judge.objections else horizon

    def feed(self, text: str) -> None:
        if not self._started and text:
            self._start()
        if self._guards.whole:
            self._pieces.append(text)
        for at in range(0, len(text), _SLICE) if self._guards.text else ():
            self._read(self._segmenter.feed(text[at : at + _SLICE]))

    def end_passage(self) -> None:
        self._read(self._segmenter.flush())

    def finish(self) -> Pausing[None]:
        if not self._started:
            return
        self.end_passage()
        for guard, reader in self._readers:
            self._judge.run(guard, reader.flush)
        for whole in self._guards.whole:
            self._judge.run(whole, whole.check, "".join(self._pieces), self._context)
        yield from self._judge.finish_jobs()

    def _start(self) -> None:
        self._started = True
        for guard in self._guards.text:
            try:
                reader = guard.check(self._context)
                _ = reader.held_from, reader.feed, reader.flush
                self._readers.append((guard, reader))
            except Exception as error:
                self._judge.fail(guard, error)

    def _read(self, segments: list[Segment]) -> None:
        if segments:
            self._judge.read(self._readers, segments)
