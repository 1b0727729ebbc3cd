"""Staging a performance in a set: along a path, on the ground, with its gaze on something, hand in hand."""
