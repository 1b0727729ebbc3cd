"""Readers of files that hold points, and not bones."""
