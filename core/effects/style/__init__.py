"""Effects that take a style from other clips, or from plain controls."""
