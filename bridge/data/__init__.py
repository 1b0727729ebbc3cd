"""Blender's actions, curves and custom properties, the same in every version."""
