"""What is around a character: the ground, meshes, paths, and the goals that steps set in it."""
