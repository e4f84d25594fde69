"""Chooses the reader for a call, by the tool's name and the shape of its arguments together."""
