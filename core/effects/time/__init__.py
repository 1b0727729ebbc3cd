"""Effects that change only time."""
