"""Holds calls and answers to their JSON Schemas."""
