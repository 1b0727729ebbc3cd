"""Figures, comparisons and renders."""
