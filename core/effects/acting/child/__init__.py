"""How children move differently from small adults. Times are in beats, √(leg / g): 0.25 s at seven years."""
