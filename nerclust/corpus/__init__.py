"""Readers of text, bitexts and labelled files."""
