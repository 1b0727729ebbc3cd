"""Effects that mend a capture."""
