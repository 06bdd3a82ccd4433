"""Formats that hold running text, with its entities as character offsets."""
