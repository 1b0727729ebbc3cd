"""Motion maths and file formats. Uses numpy alone, so it runs without Blender."""
