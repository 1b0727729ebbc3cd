"""What a character consists of, and what moves its bones."""
