"""Documents, their file formats and tag schemes, the tokeniser, and vocabularies."""
