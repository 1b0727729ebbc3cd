"""A body of rigid segments: the torques that a clip asks of it, and what it manages (Reitsma 2001)."""
