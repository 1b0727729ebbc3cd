"""What an animator adds to a capture: wind-up, holds, squash and stretch, and follow-through."""
