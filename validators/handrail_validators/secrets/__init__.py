"""Keeps credentials, card numbers and national ids out of answers, calls and records."""
