"""Figures, trails, cameras and the sample character, as geometry."""
