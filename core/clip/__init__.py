"""A skeleton, its motion over time, and edits of that."""
