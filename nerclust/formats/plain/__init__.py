"""Formats that hold text and no labels."""
