"""Reads shell scripts, by their syntax tree, into the commands that they would run."""
