"""A quick student learns from a slow teacher's tags."""
