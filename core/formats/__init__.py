"""Readers and writers that need no Blender."""
