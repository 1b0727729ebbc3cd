"""What keeps applied steps live: the artist's keys among them, and keyed influence."""
