"""Applying steps to a character."""
