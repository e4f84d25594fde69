"""Reads Python and JavaScript by their syntax trees. Both become Python's, and share a reader."""
