"""What a tagger sees of a token: its spelling and its clusters."""
