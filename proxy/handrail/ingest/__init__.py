"""Reads the files that people give Handrail into documents."""
