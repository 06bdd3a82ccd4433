"""`Run`, which is a trained tagger with its scores, and the files that it is stored in."""
