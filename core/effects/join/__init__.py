"""Effects that join, overlay and loop clips."""
