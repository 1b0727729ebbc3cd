"""What a game asks of a move set: root motion, and each move on the other side."""
