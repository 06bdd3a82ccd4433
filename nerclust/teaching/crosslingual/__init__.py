"""Train a tagger for one language from the labels of another, through a bitext."""
