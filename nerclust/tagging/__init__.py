"""Open a tagger of any kind, and put it to work in `tag` and `evaluate`."""
