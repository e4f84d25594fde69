"""The state machine between a model's reply and the client. It does no I/O."""
