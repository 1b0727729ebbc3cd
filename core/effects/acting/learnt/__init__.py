"""A style as it is learnt from two clips, and put on any other. Transfer Style and Save Style share it."""
