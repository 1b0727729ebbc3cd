"""What the hands are doing: holding one thing together, holding one at the face, striking, aiming and reaching."""
