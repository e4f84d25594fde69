"""The guards, in the order that they run.

Each name is a key in a policy, a module in this folder, and, in CamelCase, that module's class.
"""

GUARDS = (
    "schema",  # First, so that the others judge a call as it was repaired.
    "secrets",
    "retrieval",
    "lessons",
    "citations",
    "arithmetic",
    "solver",
    "grounding",
    "workflow",
    "budgets",
    "loops",
    "actions",
    "validators",
    "custom",
)
