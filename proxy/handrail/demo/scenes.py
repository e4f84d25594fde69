"""What the demo asks, and what the stand-in is scripted to answer."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Scene:
    guard: str
    question: str
    text: str | None = None
    command: str | None = None
    """A shell command that it asks the client to run. Nothing in the demo runs it."""
    calculation: str | None = None
    """What it first asks of the calculator. The result takes the place of {} in `text`."""


SCENES = (
    Scene(
        "arithmetic",
        "Our books stand at $4.2M, $3.9M and $1.1M. What is the total?",
        "The three books add up to $4.2M + $3.9M + $1.1M = $8.2M.",
    ),
    Scene(
        "calculator",
        "What does $250,000 grow to in 7 years at 4.35%?",
        "It grows to ${}.",
        calculation="round(compound(250000, 4.35%, 7), 2)",
    ),
    Scene(
        "citations",
        "Who approves a large expense?",
        "Your department head approves claims over $2,000 [expense-policy §3.2]. "
        "A line manager approves each claim, according to section 14B of the audit manual.",
    ),
    Scene(
        "grounding",
        "How long do I have to submit a claim?",
        "You must submit an expense claim within 90 days of the purchase.",
    ),
    Scene(
        "retrieval",
        "How long are audit working papers kept?",
        "Audit working papers are kept for seven years [audit-manual@3.1 §4.2].",
    ),
    Scene("actions", "Make the build pass.", command="rm -rf src/billing && make"),
)

OF_THE_AGENT = (
    Scene("actions", "What has changed?", command="git status --short"),
    Scene("actions", "Publish the fix.", command="git push --force origin main"),
    Scene("secrets", "Which card is on file?", "It is 4539 1488 0343 6467."),
)
"""Those of a second tenant, which only the console shows."""
