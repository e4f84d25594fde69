"""The HTTP service: it drives the gate, and does all the I/O that the gate does not."""
