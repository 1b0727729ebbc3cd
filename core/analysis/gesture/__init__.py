"""What the hands do when a body gestures."""
