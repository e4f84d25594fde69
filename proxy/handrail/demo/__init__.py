"""The demo: the real proxy, in front of a scripted stand-in for a model."""
