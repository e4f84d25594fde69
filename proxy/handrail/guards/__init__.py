"""One module for each guard. The names here are what a guard is written with, and are public."""

from handrail.guards.checks import OnRequest, OnText, OnTurn
from handrail.guards.guard import Guard

__all__ = ["Guard", "OnRequest", "OnText", "OnTurn"]
