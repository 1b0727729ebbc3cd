"""Effects that give the clip another body."""
