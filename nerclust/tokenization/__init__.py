"""Split raw text into tokens and sentences."""
