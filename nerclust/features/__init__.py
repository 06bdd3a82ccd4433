"""What a tagger sees of a token: named groups of features, and their encoding as integers."""
