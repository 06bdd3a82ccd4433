"""A run behind HTTP, for programs, people and Label Studio."""
