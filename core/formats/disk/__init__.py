"""Putting results on disk: whole or not at all, and over nothing that is still needed."""
