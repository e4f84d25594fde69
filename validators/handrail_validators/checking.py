"""Runs a text guard over a finished text."""

from handrail_validators.findings import Finding, Job
from handrail_validators.guards import TextGuard
from handrail_validators.text.segmenter import segments_of


def check_text(text: str, guard: TextGuard) -> list[Finding]:
    """A guard remembers what it has read, so give each text a new one."""
    reports = [report for segment in segments_of(text) for report in guard.feed(segment)]
    reports += guard.flush()
    for report in reports:
        if isinstance(report, Job):
            reports += report.run()
    return [report for report in reports if isinstance(report, Finding)]
