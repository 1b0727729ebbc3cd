"""Between a rig's channels and the core's clips."""
