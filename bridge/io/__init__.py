"""Files and reference clips, through Blender."""
