"""Working on files: one, many, and in other processes. Blender is loaded only when a file needs it."""
