"""Point-light studies: their design, stimuli, trial lists and tallies."""
