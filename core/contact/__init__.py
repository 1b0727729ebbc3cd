"""What the body touches, and when: its feet, and the parts that rest on the world or on the body itself."""
