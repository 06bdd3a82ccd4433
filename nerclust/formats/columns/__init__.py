"""Formats that give each token a tag."""
