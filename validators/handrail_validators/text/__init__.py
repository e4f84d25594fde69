"""Cutting an answer into segments, the same way wherever its chunks were cut."""
