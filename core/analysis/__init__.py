"""Measures that return reports and change nothing."""
