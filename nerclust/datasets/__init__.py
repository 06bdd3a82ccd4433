"""Public corpora that are downloaded by name."""
