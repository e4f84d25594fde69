"""Real parts for the tests: a provider on a socket, and Handrail as its own process."""
