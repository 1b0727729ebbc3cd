"""Vectors, rotations and filters on plain arrays. Nothing here knows of a clip."""
