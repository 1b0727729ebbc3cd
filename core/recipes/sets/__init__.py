"""Running steps on many clips of one character, so that they still fit together."""
