"""Effects that change how moves and gestures are played."""
