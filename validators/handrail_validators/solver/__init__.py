"""Exact tools for agents that negotiate, which the proxy runs as it does the calculator."""
