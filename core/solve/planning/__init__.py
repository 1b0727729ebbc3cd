"""Fitting a proposal to the world of its input: the same path, treads, seats and handholds, at its own stride."""
