"""Finding the digits of a hand, and giving them the pose of another."""
