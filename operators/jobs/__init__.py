"""Work on many actions, files or stimuli."""
