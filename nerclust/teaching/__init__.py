"""Ways to get labels: from another tagger, from another language, or from a person."""
