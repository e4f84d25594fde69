"""Masks secrets in an answer as it flows."""

from collections.abc import Iterator, Sequence

from handrail_validators.findings import Finding, Hidden
from handrail_validators.guards import Context
from handrail_validators.secrets.finder import MASK, Finder, may_run_on
from handrail_validators.secrets.private_keys import BEGINS, BODY
from handrail_validators.text.segment import Segment

WHAT = {
    "credential": "a credential",
    "private_key": "a private key",
    "card_number": "a card number",
    "iban": "an IBAN",
    "national_id": "a national id",
    "pattern": "text that the policy keeps secret",
}
_LEAD = 120
_MOST_KEY_LINES = 200


class SecretGuard:
    """Holds lines back for as long as a secret could run on from one into the next."""

    def __init__(self, context: Context, finder: Finder, exempt: Sequence[str] = ()) -> None:
        self._finder, self._exempt = finder, context.role in exempt
        self._held: list[Segment] = []
        self._key_lines = 0
        """How many more lines may belong to a private key."""
        self._lead = ""
        """What came just before, which may name the value that follows."""

    @property
    def held_from(self) -> int | None:
        return self._held[0].start if self._held and not self._exempt else None

    def feed(self, segment: Segment) -> Iterator[Finding | Hidden]:
        if self._held and self._held[-1].end != segment.start:  # Another JSON string.
            yield from self.flush()
        text, continued = segment.text, bool(self._held)
        self._held.append(segment)
        if begins := BEGINS.search(text):
            self._key_lines = 0 if "-----END" in text[begins.end() :] else _MOST_KEY_LINES
        elif self._key_lines:
            is_prose = not BODY.search(text) and len(text.split()) > 5
            self._key_lines = 0 if is_prose or "-----END" in text else self._key_lines - 1
        runs_on = may_run_on(text, continued=continued) if "\n" in text else not segment.whole
        if not (runs_on or self._key_lines):
            yield from self.flush()

    def flush(self) -> Iterator[Finding | Hidden]:
        if not self._held:
            return
        segment, self._held = Segment.joined(self._held), []
        lead, text = self._lead, self._lead + segment.text
        in_json = segment.offsets is not None and not segment.text[-1:].isspace()
        self._lead = text[-_LEAD:]
        if in_json:  # A key, which is marked as code, names the string that comes next.
            self._lead += ": " if segment.code else "\n\n"
        if lead[-1:].isspace() and not self._finder.may_end_in(segment.text):
            return
        for start, end, code in self._finder.find(text):
            if end > len(lead):
                yield Hidden(text[start:end])
                edit = segment.edit(max(0, start - len(lead)), end - len(lead), MASK)
                if not self._exempt:
                    yield Finding(code, f"The answer held {WHAT[code]}.", {"mask": [edit]})
