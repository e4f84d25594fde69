"""The guards, in the order that they run.

Each name is a key in a policy, a module in this folder, and, in CamelCase, that module's class.
"""

GUARDS = (
    "schema",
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
