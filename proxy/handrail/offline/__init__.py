"""Puts answers through the gate with no server: `check`, policy tests, replay, the playground."""
