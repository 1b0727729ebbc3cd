"""From named points to a skeleton that moves."""
